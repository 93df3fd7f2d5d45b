// SPDX-License-Identifier: GPL-2.0
#include "json_view.hpp"

#include "json.hpp"

namespace mrc {

static void to_json(mrcctl::Json& json, const ProbedPath& probed)
{
    json = probed.path;
    json["probes"] = probed.tally;
}

} // namespace mrc

namespace mrcctl {

/// One object to a line, so that a long listing is never one large tree in memory.
template <typename Object>
std::string to_json(const std::vector<Object>& objects)
{
    std::string text = "[";
    for (const Object& object : objects)
        text += (&object == objects.data() ? "\n" : ",\n") + one_line(object);
    return text + (objects.empty() ? "]\n" : "\n]\n");
}

template std::string to_json(const std::vector<mrc::Denial>&);
template std::string to_json(const std::vector<mrc::Device>&);
template std::string to_json(const std::vector<mrc::Ev>&);
template std::string to_json(const std::vector<mrc::Event>&);
template std::string to_json(const std::vector<mrc::Path>&);
template std::string to_json(const std::vector<mrc::Plane>&);
template std::string to_json(const std::vector<mrc::ProbedPath>&);
template std::string to_json(const std::vector<mrc::Profile>&);
template std::string to_json(const std::vector<mrc::QueuePair>&);
template std::string to_json(const std::vector<mrc::Route>&);

std::string to_json(const std::vector<PlacedDevices>& all)
{
    std::vector<Json> rows;
    for (const auto& [netns, devices] : all)
        for (const mrc::Device& device : devices)
            rows.emplace_back(device)["netns"] = netns;
    return to_json(rows);
}

std::string to_json(const mrc::Event& event)
{
    return one_line(event) + '\n';
}

} // namespace mrcctl
