// SPDX-License-Identifier: GPL-2.0
#include "stream.hpp"

#include "meeting.hpp"

#include <cmath>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

namespace mrc::stream {
namespace {

using namespace verbs;

// Successive writes to a slot start at different pages of one constant source. So bytes left over
// from the last write are noticed, and no time goes into making data.
constexpr size_t page_size = 4096;
constexpr size_t source_shifts = 61;

constexpr uint8_t most_reads = 128;

constexpr Milliseconds stall_limit{30'000};

volatile std::sig_atomic_t stop_wanted = 0;

// One for each write in flight. A write's id is its slot.
size_t slots_of(const Settings& settings)
{
    return size_t{settings.qps} * settings.depth;
}

std::optional<std::filesystem::path> folder_of(const std::string& side)
{
    return side.starts_with('/') ? std::optional(std::filesystem::path(side)) : std::nullopt;
}

struct Side {
    Side(const Settings& settings, const std::string& name)
        : device(name), cq(device, static_cast<int>(3 * slots_of(settings)))
    {
        // A write to another machine is followed by a READ.
        const uint32_t requests =
            (folder_of(settings.to) ? 2 : 1) + (settings.after_atomic ? 1 : 0);
        const QpOptions options{.send_depth = settings.depth * requests,
                                .receive_depth = 1,
                                .sges = 1,
                                .reads = settings.after_atomic ? most_reads : QpOptions{}.reads,
                                .timeout = static_cast<uint8_t>(settings.ack_timeout)};
        for (uint32_t i = 0; i < settings.qps; i++)
            qps.emplace_back(device, cq.get(), cq.get(), options);
    }

    Card card(Remote memory) const
    {
        Card card{.memory = memory, .qps = {}};
        for (const QueuePair& qp : qps)
            card.qps.push_back(qp.address());
        return card;
    }

    void connect(const Card& other) const
    {
        for (size_t i = 0; i < qps.size(); i++)
            qps[i].connect(other.qps[i]);
    }

    Device device;
    CompletionQueue cq;
    std::vector<QueuePair> qps;
};

struct Target {
    explicit Target(const Settings& settings)
        : side(settings, settings.to),
          memory(side.device, slots_of(settings) * settings.size,
                 full_access | (settings.relaxed_ordering ? IBV_ACCESS_RELAXED_ORDERING : 0))
    {
    }

    Card accept(const Card& writer) const
    {
        side.connect(writer);
        return side.card(memory.remote());
    }

    Side side;
    Region memory;
};

class Stream {
public:
    explicit Stream(const Settings& settings);
    Result run();

private:
    size_t source_offset(size_t slot) const;
    void write_until_done();
    void post(size_t slot);
    void verify(const ibv_wc& completion);
    void account(Seconds now);
    void note_error(const std::string& error);

    const Settings& settings_;
    size_t slots_;
    Side writer_;
    Region source_;
    Region fetched_{writer_.device, sizeof(uint64_t)};
    std::optional<Target> target_;    // if it is on this machine
    std::optional<Region> read_back_; // otherwise
    Card target_card_;
    std::vector<uint64_t> laps_; // writes posted to each slot
    size_t in_flight_ = 0;
    Seconds last_completion_{};
    Result result_;
};

Stream::Stream(const Settings& settings)
    : settings_(settings), slots_(slots_of(settings)), writer_(settings, settings.from),
      source_(writer_.device, settings.size + source_shifts * page_size), laps_(slots_)
{
    fill(source_.bytes(), 1);
    if (const auto folder = folder_of(settings.to)) {
        read_back_.emplace(writer_.device, slots_ * settings.size);
        leave_card(*folder / "writer", writer_.card({}));
        target_card_ = await_card(*folder / "target", settings.qps);
    } else {
        target_.emplace(settings);
        target_card_ = target_->accept(writer_.card({}));
    }
    writer_.connect(target_card_);
    // The margin keeps a quotient such as 1.1 / 0.1 from rounding up to one interval more.
    result_.interval_bytes.resize(
        static_cast<size_t>(std::ceil(settings.duration / settings.interval - 1e-9)));
}

size_t Stream::source_offset(size_t slot) const
{
    return (slot + laps_[slot]) % source_shifts * page_size;
}

void Stream::post(size_t slot)
{
    const QueuePair& qp = writer_.qps[slot % writer_.qps.size()];
    const size_t offset = slot * settings_.size;
    const Remote place{target_card_.memory.address + offset, target_card_.memory.key};
    laps_[slot]++;
    if (settings_.after_atomic)
        qp.post(Work::fetch_add(slot, fetched_.sge(), place, 1).unsignalled());
    qp.post(Work::write(slot, {source_.sge(source_offset(slot), settings_.size)}, place)
                .signalled(!read_back_));
    if (read_back_)
        qp.post(Work::read(slot, {read_back_->sge(offset, settings_.size)}, place));
    in_flight_++;
}

void Stream::note_error(const std::string& error)
{
    if (result_.first_error.empty())
        result_.first_error = error;
}

void Stream::verify(const ibv_wc& completion)
{
    const size_t slot = completion.wr_id;
    const Region& written = target_ ? target_->memory : read_back_.value();
    if (std::memcmp(written.data() + slot * settings_.size, source_.data() + source_offset(slot),
                    settings_.size) != 0) {
        result_.wrong_writes++;
        note_error("write " + std::to_string(result_.writes) + " completed with wrong bytes");
    }
}

void Stream::account(Seconds now)
{
    if (result_.writes++ > 0 && last_completion_ >= settings_.settling &&
        now - last_completion_ > result_.longest_pause) {
        result_.longest_pause = now - last_completion_;
        result_.longest_pause_start = last_completion_;
    }
    last_completion_ = now;

    const auto interval = static_cast<size_t>(now / settings_.interval);
    if (now < settings_.duration && interval < result_.interval_bytes.size())
        result_.interval_bytes[interval] += settings_.size;
}

void Stream::write_until_done()
{
    result_.start_unix = std::chrono::system_clock::now().time_since_epoch();
    const auto start = Clock::now();
    for (size_t slot = 0; slot < slots_; slot++)
        post(slot);

    for (; in_flight_ > 0; in_flight_--) {
        const auto completion = writer_.cq.sleep_for(stall_limit);
        const Seconds now = Clock::now() - start;
        if (!completion) {
            note_error("no completion for " + std::to_string(stall_limit.count()) + " ms");
            break;
        }
        if (completion->status != IBV_WC_SUCCESS) {
            result_.failed_completions++;
            note_error(std::string("a write failed: ") + ibv_wc_status_str(completion->status));
            continue;
        }
        verify(*completion);
        account(now);
        if (now < settings_.duration && result_.first_error.empty() && stop_wanted == 0)
            post(completion->wr_id);
    }
}

Result Stream::run()
{
    try {
        write_until_done();
    } catch (const std::system_error& error) {
        // A device that is being removed may refuse a verb before any write is seen to fail.
        result_.refused_verbs++;
        note_error(error.what());
    }
    return result_;
}

} // namespace

Result run(const Settings& settings, const std::function<void()>& started)
{
    Stream stream(settings);
    std::signal(SIGUSR2, [](int) { stop_wanted = 1; });
    started();
    return stream.run();
}

bool only_serves(const Settings& settings)
{
    return folder_of(settings.from).has_value();
}

void serve(const Settings& settings)
{
    const std::filesystem::path folder = settings.from;
    const Target target(settings);
    leave_card(folder / "target", target.accept(await_card(folder / "writer", settings.qps)));
    while (std::filesystem::exists(folder))
        std::this_thread::sleep_for(Milliseconds{200});
}

} // namespace mrc::stream
