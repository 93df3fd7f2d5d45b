// SPDX-License-Identifier: GPL-2.0
// The sender, the receiver and the path table, with the fuzzer as their network, clock and
// operator. It may lose, repeat, reorder and forge whatever it likes.
#include "fuzz.hpp"
#include "proto.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <set>
#include <vector>

namespace {

constexpr u16 full_size = 4200;
constexpr mrc_timing timing{.assumed_rtt_ns = 20'000'000, .jitter_ns = 250'000};

class Connection {
public:
    explicit Connection(FuzzedDataProvider& input) : input_(input)
    {
        const u32 first_psn = MRC_PSN_MASK - take<u8>();
        mrc_probe_budget_set_rate(&budget_, take_scaled());
        paths_.budget = &budget_;
        mrc_paths_shape(&paths_, usable_, 16, now_ns_);
        mrc_sender_init(&sender_, &paths_, &timing, first_psn, full_size, take<u8>(), slots_.data(),
                        slots_.size());
        mrc_rx_window_init(&receiver_, first_psn);
    }

    void step()
    {
        constexpr std::array actions{&Connection::send,         &Connection::deliver,
                                     &Connection::acknowledge,  &Connection::forge,
                                     &Connection::wait,         &Connection::poll_paths,
                                     &Connection::change_paths, &Connection::tune};
        (this->*input_.PickValueInArray(actions))();
        check();
    }

private:
    template <typename Number>
    Number take()
    {
        return input_.ConsumeIntegral<Number>();
    }

    // Of any magnitude, and often 0.
    u32 take_scaled() { return take<u8>() << take<u8>() % 25; }

    template <typename Item>
    Item take_from(std::vector<Item>& items)
    {
        const auto place = items.begin() + take<u8>() % items.size();
        const Item item = *place;
        if (take<u8>() % 8 != 1)
            items.erase(place);
        return item;
    }

    bool make_room()
    {
        if (sender_.window.next - sender_.window.oldest == slots_.size() &&
            slots_.size() < MRC_TX_MAX_SLOTS) {
            std::vector<struct mrc_tx_slot> larger(2 * slots_.size());
            mrc_tx_window_move(&sender_.window, larger.data(), larger.size());
            slots_.swap(larger);
        }
        return !mrc_tx_window_full(&sender_.window);
    }

    void send()
    {
        const u16 size = take<bool>() ? 100 : full_size;
        const bool stamped = take<bool>();
        for (unsigned left = take<u8>(); left > 0 && mrc_sender_may_send(&sender_); left--) {
            u32 psn = 0;
            if (!mrc_sender_next_lost(&sender_, &psn)) {
                if (!make_room())
                    return;
                psn = sender_.window.next;
            }
            mrc_plane_choice choice{};
            const u16 planes = mrc_sender_plan(&sender_, size, 8, left, usable_, &choice);
            const u16 path = mrc_sender_choose_path(&sender_, psn, planes);
            if (path == MRC_NO_PATH)
                return;
            const u32 packets = mrc_sender_take(&sender_, &choice, path);
            require(packets - 1 < 8, "a frame fits its burst");
            mrc_sender_end_frame(&sender_, &choice, path, packets);
            require((usable_ & paths_.planes & BIT(mrc_path_plane(path))) != 0,
                    "data takes a usable plane");
            mrc_header header{};
            header.has_timestamp = stamped;
            const mrc_transmission packet{psn, 0, path, size, left == 1};
            mrc_sender_send(&sender_, &packet, &header, now_ns_);
            data_.push_back(header);
        }
    }

    void report(const mrc_header& trigger, bool probe)
    {
        mrc_header header{};
        header.opcode = MRC_OP_SACK;
        header.resent = trigger.resent;
        header.timestamp = trigger.timestamp;
        header.in_turn = take<u8>() == 1;
        header.sack.mark = take<u8>() % 4;
        header.sack.answers_probe = probe;
        header.sack.trigger_offset =
            probe ? static_cast<s16>(trigger.probe_id)
                  : mrc_rx_window_offset(&receiver_, mrc_rx_window_expand(&receiver_, trigger.psn));
        mrc_rx_window_pressure(&receiver_, take<u8>(), UINT8_MAX);
        for (unsigned count = 1;; count++) {
            require(count <= MRC_RX_WORDS, "a report ends");
            const bool more = mrc_rx_window_report(&receiver_, &header.sack);
            feedback_.push_back(header);
            if (!more)
                return;
        }
    }

    void deliver()
    {
        for (unsigned left = take<u8>() % 32; left > 0 && !data_.empty(); left--) {
            const mrc_header header = take_from(data_);
            const u32 psn = mrc_rx_window_expand(&receiver_, header.psn);
            const mrc_arrival arrival = mrc_rx_window_classify(&receiver_, psn);
            require(forged_ || arrival != MRC_ARRIVAL_OUTSIDE, "the sender keeps to the window");
            if (arrival == MRC_ARRIVAL_NEW) {
                require(arrived_.insert(psn).second, "a packet is taken once");
                mrc_rx_window_accept(&receiver_, psn, full_size, header.ack_request);
                while (arrived_.contains(receiver_.next))
                    mrc_rx_window_advance(&receiver_);
            } else {
                mrc_rx_window_repeat(&receiver_);
            }
            if (header.ack_request || mrc_rx_window_report_due(&receiver_))
                report(header, false);
        }
    }

    // Returns false if the sender found it impossible.
    bool give_feedback(const mrc_header& header)
    {
        mrc_findings findings{};
        bool possible = true;
        if (header.opcode == MRC_OP_SACK)
            possible = mrc_sender_sack(&sender_, &header, now_ns_, &findings);
        else if (header.opcode == MRC_OP_NACK)
            mrc_sender_nack(&sender_, &header, now_ns_, &findings);
        else
            possible = mrc_sender_ack(&sender_, header.psn, now_ns_, &findings);
        require(findings.rtt_ns <= MRC_MAX_RTT_NS, "a round trip has a bucket");
        for (unsigned i = 0; i < findings.blamed_count; i++)
            mrc_paths_lost(&paths_, findings.blamed[i], sender_.loss.rtt_ns, now_ns_);
        mrc_paths_delivered(&paths_, findings.delivered_planes);
        return possible;
    }

    void acknowledge()
    {
        for (unsigned left = take<u8>() % 8; left > 0 && !feedback_.empty(); left--)
            require(give_feedback(take_from(feedback_)), "an honest SACK is believed");
    }

    void forge()
    {
        std::array<u8, MRC_MAX_HEADER_SIZE> bytes{};
        input_.ConsumeData(bytes.data(), bytes.size());
        bytes[0] = input_.PickValueInArray({MRC_OP_SACK, MRC_OP_NACK, MRC_OP_ACK});
        bytes[1] = 0;
        mrc_header header{};
        require(mrc_header_parse(&header, bytes.data(), bytes.size()) != 0, "feedback can be read");
        header.psn = sender_.window.oldest + take<int8_t>();
        if (header.opcode == MRC_OP_SACK)
            header.sack.cumulative_psn = header.psn & MRC_PSN_MASK;
        else if (header.opcode == MRC_OP_NACK)
            header.nack.psn = header.psn & MRC_PSN_MASK;
        forged_ |= header.opcode != MRC_OP_NACK;
        give_feedback(header);
    }

    void wait()
    {
        now_ns_ += take_scaled();
        if (now_ns_ < mrc_sender_deadline(&sender_, 100'000'000))
            return;
        if (mrc_findings findings{}; mrc_sender_give_up_tail(&sender_, now_ns_, &findings))
            return;
        mrc_header probe{};
        probe.probe_id = mrc_sender_probe(&sender_, now_ns_);
        require(mrc_sender_deadline(&sender_, 100'000'000) > now_ns_, "the probe timer rests");
        if (take<bool>()) {
            mrc_rx_window_repeat(&receiver_);
            report(probe, true);
        }
    }

    void poll_paths()
    {
        std::array<mrc_path_probe, 32> probes{};
        for (unsigned polls = 0; paths_.due_ns != 0 && paths_.due_ns <= now_ns_; polls++) {
            require(polls <= 2 * MRC_MAX_PATHS, "the path timer rests");
            const unsigned count =
                mrc_paths_poll(&paths_, &timing, usable_, now_ns_, probes.data(), probes.size());
            probes_.insert(probes_.end(), probes.begin(), probes.begin() + count);
        }
        for (unsigned left = take<u8>() % 32; left > 0 && !probes_.empty(); left--) {
            const mrc_path_probe probe = take_from(probes_);
            if (probe.port_status)
                mrc_paths_status_answered(&paths_, probe.id, now_ns_);
            else
                mrc_paths_answered(&paths_, probe.id, now_ns_);
        }
    }

    void change_paths()
    {
        const u16 number = take<u16>();
        const u16 path = number & 0xfff;
        switch (take<u8>() % 7) {
        case 0:
            mrc_paths_shape(&paths_, number, 1 + take<u8>(), now_ns_);
            break;
        case 1:
            usable_ = number;
            paths_.due_ns = now_ns_;
            break;
        case 2:
            mrc_paths_deny(&paths_, path, take<bool>(), now_ns_);
            break;
        case 3:
            mrc_paths_port_status(&paths_, number, take<u16>(), now_ns_);
            break;
        case 4:
            mrc_paths_answered(&paths_, number, now_ns_);
            break;
        case 5:
            mrc_paths_lost(&paths_, path, sender_.loss.rtt_ns, now_ns_);
            break;
        default:
            if (const u16 pinned = mrc_paths_pin(&paths_, number, usable_); pinned != MRC_NO_PATH)
                mrc_paths_check(&paths_, pinned, now_ns_);
        }
    }

    void tune()
    {
        mrc_nscc_params params{};
        for (u32* value :
             {&params.line_rate_mbps, &params.base_rtt_ns, &params.target_delay_ns,
              &params.max_window, &params.fair_increase, &params.fast_scale, &params.eta,
              &params.gamma, &params.min_decrease_factor, &params.adapt_gate,
              &params.adapt_delay_ns, &params.adjust_bytes, &params.adjust_period_ns})
            *value = take<bool>() ? take_scaled() : 0;
        params.no_quick_adapt = take<bool>();
        mrc_nscc_tune(&sender_.cwnd, &params);
    }

    u32 length_of(const mrc_tx_list& list) const
    {
        u32 length = 0;
        u32 psn = 0;
        for (bool more = mrc_tx_window_first(&sender_.window, &list, &psn); more;
             more = mrc_tx_window_following(&sender_.window, &psn))
            require(mrc_tx_window_holds(&sender_.window, psn) && ++length <= slots_.size(),
                    "a list stays within the window");
        return length;
    }

    void check() const
    {
        const mrc_tx_window& window = sender_.window;
        u32 in_flight = 0;
        for (u32 psn = window.oldest; psn != window.next; psn++) {
            const auto* slot = mrc_tx_slot(&window, psn);
            in_flight += slot->state == MRC_TX_IN_FLIGHT ? slot->size : 0;
            require(forged_ || slot->state != MRC_TX_ARRIVED || arrived_.contains(psn),
                    "only what arrived is taken to have");
        }
        require(in_flight == window.bytes_in_flight, "the bytes in flight add up");
        for (const mrc_plane_load& plane : paths_.load.plane)
            in_flight -= plane.bytes.counter;
        require(in_flight == 0, "the planes' loads add up");
        require(length_of(window.in_flight) + length_of(window.lost) + window.arrived ==
                    window.next - window.oldest,
                "every packet is in one state");
        require(forged_ || !mrc_psn_before(receiver_.next, window.oldest),
                "only what was executed is forgotten");
        require(sender_.cwnd.bytes >= full_size && window.range > 0, "the window never shuts");
        require(mrc_paths_count(&paths_) <= MRC_MAX_PATHS, "the paths fit their table");
    }

    FuzzedDataProvider& input_;
    u64 now_ns_ = 1'000'000'000;
    u16 usable_ = 0xf;
    bool forged_ = false; // the sender may have been lied to about arrivals
    mrc_probe_budget budget_{};
    mrc_paths paths_{};
    mrc_sender sender_{};
    mrc_rx_window receiver_{};
    std::vector<struct mrc_tx_slot> slots_{32};
    std::set<u32> arrived_;
    std::vector<mrc_header> data_; // these three are on their way
    std::vector<mrc_header> feedback_;
    std::vector<mrc_path_probe> probes_;
};

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    FuzzedDataProvider input(data, size);
    Connection connection(input);
    while (input.remaining_bytes() > 0)
        connection.step();
    return 0;
}
