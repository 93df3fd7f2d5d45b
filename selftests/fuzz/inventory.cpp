// SPDX-License-Identifier: GPL-2.0
// An inventory is refused with a reason, or gives every host a configuration that can be read.
#include "fleet/configs.hpp"
#include "fuzz.hpp"

#include <sstream>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    using namespace mrcctl::fleet;
    Inventory fleet;
    try {
        std::istringstream file({data, data + size});
        fleet = parse_inventory(file);
        check_configs(fleet);
    } catch (const mrc::InvalidInput& refusal) {
        require(*refusal.what() != 0, "a refusal has a reason");
        return 0;
    }
    for (size_t host = 0; host < fleet.hosts.size(); host++) {
        const mrc::Config config{config_of(fleet, host)};
        std::istringstream file(mrc::format_config(config));
        require(mrc::parse_config(file) == config, "a host's configuration reads back the same");
    }
    return 0;
}
