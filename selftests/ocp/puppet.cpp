// SPDX-License-Identifier: GPL-2.0
// The module's end of the wire tests: a queue pair that peer/puppet.py works by lines of text.
// Each line is a command and NAME=VALUE words, and is answered by one line.
#include "endpoint.hpp"

#include <arpa/inet.h>

#include <cstring>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

namespace {

using namespace mrc::ocp;

class Words {
public:
    explicit Words(std::istream& line)
    {
        for (std::string word; line >> word;)
            values_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }

    [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
    [[nodiscard]] const std::string& text(const std::string& name) const
    {
        return values_.at(name);
    }
    uint64_t operator[](const std::string& name) const { return std::stoull(text(name)); }

    void read_hex(const std::string& name, uint8_t* bytes) const
    {
        for (size_t at = 0; at < text(name).size(); at += 2)
            *bytes++ = std::stoi(text(name).substr(at, 2), nullptr, 16);
    }

private:
    std::map<std::string, std::string> values_;
};

Terms read_terms(const Words& words)
{
    Terms terms{
        .mtu = IBV_MTU_256, .rq_psn = uint32_t(words["psn"]), .sq_psn = uint32_t(words["psn"])};
    const auto read = [&](const char* name, auto& term, int bit) {
        if (!words.has(name))
            return;
        term = words[name];
        terms.mask |= bit;
    };
    mrc_qp_attr& attr = terms.attr;
    read("mpr", attr.mpr.mpr, MRC_QP_MPR);
    read("mpr_dest", attr.mpr.mpr_dest, MRC_QP_MPR_DEST);
    read("max_wimm", attr.wimm.max_wimm, MRC_QP_MAX_WIMM);
    read("max_wimm_dest", attr.wimm.max_wimm_dest, MRC_QP_MAX_WIMM_DEST);
    read("timeout", attr.timeout, MRC_QP_TIMEOUT);
    read("linear", attr.retry.linear_cnt, MRC_QP_RETRY_CNT);
    read("doubling", attr.retry.exp_cnt, MRC_QP_RETRY_CNT);
    read("ev_profile", attr.profile.ev_profile_id, MRC_QP_EV_PROFILE_ID);
    read("cc_profile", attr.profile.cc_profile_id, MRC_QP_CC_PROFILE_ID);
    read("cap", attr.cap, MRC_QP_CAP);
    return terms;
}

class Puppet {
public:
    void obey(const std::string& command, const Words& words)
    {
        if (command == "open")
            open(words);
        else if (command == "receive")
            end_->receive(words["count"]);
        else if (command == "write")
            write(words);
        else if (command == "poll")
            poll(words);
        else if (command == "read")
            read(words);
        else if (command == "state")
            std::cout << end_->state();
        else if (command == "ask")
            ask(words);
        else
            throw std::runtime_error("unknown command: " + command);
    }

private:
    void open(const Words& words)
    {
        end_.reset();
        end_ = std::make_unique<Endpoint>(words.text("device"));
        words.read_hex("peer", peer_.raw);
        end_->connect(peer_, words["qpn"], read_terms(words));
        const auto [address, key] = end_->memory.remote();
        std::cout << end_->number() << ' ' << address << ' ' << key << ' ' << end_->memory.size();
    }

    /// Each takes its data from a place of its own, since a resend reads it again.
    void write(const Words& words)
    {
        Write write{end_->last_id << 16,
                    words.text("data").size() / 2,
                    {words["address"], uint32_t(words["key"])}};
        words.read_hex("data", end_->memory.data() + write.offset);
        if (words.has("immediate"))
            write.immediate = words["immediate"];
        for (uint64_t left = words.has("unsignalled") ? words["unsignalled"] : 0; left > 0; --left)
            end_->write(write, false);
        if (!words.has("unsignalled"))
            end_->write(write);
    }

    void poll(const Words& words) const
    {
        for (const ibv_wc& done : end_->await(words["count"]))
            std::cout << done.wr_id << ',' << done.status << ',' << ntohl(done.imm_data) << ','
                      << done.byte_len << ' ';
    }

    void read(const Words& words) const
    {
        for (const int byte : end_->memory.bytes(words["offset"], words["size"]))
            std::cout << std::hex << std::setw(2) << std::setfill('0') << byte << std::dec;
    }

    void ask(const Words& words) const
    {
        mrc_ctl_ep_req request{.req_id = uint16_t(words["id"]),
                               .sgid = end_->device.gid(),
                               .dgid = peer_,
                               .ev_fmt_mode = mrc_ctl_ev_fmt_mode(words["format"]),
                               .req_ev = {.port = 1},
                               .op = {{uint32_t(words["ports"])}}};
        words.read_hex("ev", request.req_ev.val);
        mrc_ctl_ep_rsp response{};
        int count = 0;
        mrc::verbs::check(mrc_ctl_ep_batch_send_wait(end_->context.get(), words["dscp"],
                                                     mrc_ctl_ep_op_type(words["operation"]),
                                                     &request, 1, UINT32_MAX, &response, &count),
                          "mrc_ctl_ep_batch_send_wait");
        std::cout << response.req_id << ' ' << int(response.port);
    }

    std::unique_ptr<Endpoint> end_;
    ibv_gid peer_{};
};

} // namespace

int main()
{
    try {
        Puppet puppet;
        for (std::string line, command; std::getline(std::cin, line); std::cout << std::endl) {
            std::istringstream words(line);
            words >> command;
            puppet.obey(command, Words(words));
        }
    } catch (const std::exception& error) {
        std::cerr << "mrc-ocp-puppet: " << error.what() << '\n';
        return 1;
    }
}
