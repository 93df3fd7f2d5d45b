// SPDX-License-Identifier: GPL-2.0
// A configuration file is refused with a reason, or is saved and read back unchanged.
#include "fuzz.hpp"

#include <mrc/config.hpp>

#include <sstream>

namespace {

mrc::Config parse(const std::string& text)
{
    std::istringstream file(text);
    return mrc::parse_config(file);
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    mrc::Config config;
    try {
        config = parse({data, data + size});
    } catch (const mrc::InvalidInput& refusal) {
        require(*refusal.what() != 0, "a refusal has a reason");
        return 0;
    }
    require(parse(mrc::format_config(config)) == config, "a configuration reads back the same");
    return 0;
}
