// SPDX-License-Identifier: GPL-2.0
// Usage: mrc-reference write|check PAGE...
//
// A page asks for a part with the comments "generated: NAME" and "end of generated". `write`
// replaces what stands between them, and `check` fails if that would change the page.
#include "parts.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace {

std::string refreshed(std::string page, const reference::Markup& markup)
{
    const std::string closing = markup.comment("end of generated");
    bool has_part = false;
    for (const auto& [name, text] : reference::parts(markup)) {
        const std::string opening = markup.comment("generated: " + name);
        const std::size_t start = page.find(opening);
        if (start == std::string::npos)
            continue;
        const std::size_t end = page.find(closing, start);
        if (end == std::string::npos)
            throw std::runtime_error(fmt::format("the part '{}' has no end", name));
        page.replace(start, end - start, opening + text);
        has_part = true;
    }
    if (!has_part)
        throw std::runtime_error("it cannot be read, or asks for no generated part");
    return page;
}

void refresh(const std::string& path, bool may_write)
{
    std::ostringstream page;
    page << std::ifstream(path).rdbuf();
    const std::string fresh =
        refreshed(page.str(), path.ends_with(".md") ? reference::markdown : reference::roff);
    if (fresh == page.str())
        return;
    if (!may_write)
        throw std::runtime_error("it is stale: run 'cmake --build build --target reference'");
    if (!(std::ofstream(path) << fresh << std::flush))
        throw std::runtime_error("it cannot be written");
}

} // namespace

int main(int argc, char** argv)
{
    const std::string_view action = argc > 2 ? argv[1] : "";
    if (action != "write" && action != "check") {
        std::fputs("Usage: mrc-reference write|check PAGE...\n", stderr);
        return 2;
    }
    int status = 0;
    for (int index = 2; index < argc; ++index) {
        try {
            refresh(argv[index], action == "write");
        } catch (const std::exception& error) {
            std::fprintf(stderr, "%s: %s\n", argv[index], error.what());
            status = 1;
        }
    }
    return status;
}
