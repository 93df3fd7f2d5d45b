// SPDX-License-Identifier: GPL-2.0
#include "lab.hpp"

#include "fixture.hpp"

#include <fstream>
#include <iostream>

namespace mrc::verbs {

std::string lab(const std::string& command)
{
    static std::ofstream requests(environment("MRC_TEST_REQUESTS"));
    static std::ifstream replies(environment("MRC_TEST_REPLIES"));
    requests << command << std::endl;
    std::string status;
    std::string output;
    std::getline(replies, status, ' ');
    std::getline(replies, output, '\0');
    if (status != "0")
        throw std::runtime_error("the lab could not run: " + command);
    return output;
}

uint64_t counter(const std::string& host, const std::string& name)
{
    return std::stoull(lab("counter " + host + " " + name));
}

Fault::Fault(const std::string& make, std::string undo) : undo_(std::move(undo))
{
    lab(make);
}

Fault::~Fault()
{
    try {
        lab(undo_);
    } catch (const std::exception& error) {
        // The tests that follow would run on a broken fabric.
        std::cerr << error.what() << '\n';
        std::abort();
    }
}

} // namespace mrc::verbs
