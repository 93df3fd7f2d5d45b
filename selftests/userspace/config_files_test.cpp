// SPDX-License-Identifier: GPL-2.0
#include "config_files.hpp"

#include <catch.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>

using mrcctl::read_config_files;

namespace {

struct Folder {
    Folder() { std::filesystem::create_directory(path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder()
    {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    void add(const std::string& name, const std::string& dev, const std::string& port) const
    {
        std::ofstream(path + "/" + name)
            << "mrc-config 1\ndev " << dev << "\nplane " << port << " index 0\nend\n";
    }

    std::string path = std::filesystem::temp_directory_path() / ("mrc-" + std::to_string(getpid()));
};

} // namespace

TEST_CASE_METHOD(Folder, "a folder gives its .conf files in order, and no backup or lock")
{
    CHECK(read_config_files(path).empty());
    add("b.conf", "mrc1", "eth2");
    add("a.conf", "mrc0", "eth1");
    for (const char* stray : {"a.conf~", "a.conf.dpkg-old", ".#a.conf", "README"})
        add(stray, "mrc0", "eth1");
    const auto files = read_config_files(path);
    REQUIRE(files.size() == 2);
    CHECK(files[0].name == path + "/a.conf");
    CHECK(files[1].config.at(0).dev.value == "mrc1");
}

TEST_CASE_METHOD(Folder,
                 "a file that is left out by its name draws a warning, unless it is a backup")
{
    std::string warnings;
    const auto read = [&] {
        warnings.clear();
        return read_config_files(path, [&](const std::string& doubt) { warnings += doubt; }).size();
    };
    add("a.conf.old", "mrc0", "eth1");
    CHECK(read() == 0);
    CHECK_THAT(warnings, Contains("a.conf.old is left out"));
    add("a.conf", "mrc0", "eth1");
    add("b.cfg", "mrc1", "eth2");
    CHECK(read() == 1);
    CHECK(warnings == path + "/b.cfg is left out, because its name does not end in .conf");
}

TEST_CASE_METHOD(Folder, "an error in a folder names its file")
{
    add("a.conf", "mrc0", "eth1");
    add("b.conf", "mrc0", "eth2");
    CHECK_THROWS_WITH(read_config_files(path),
                      EndsWith("b.conf: line 2: mrc0 is also in " + path + "/a.conf"));
    add("b.conf", "mrc1", "eth1");
    CHECK_THROWS_WITH(read_config_files(path), Contains("b.conf: line 3: eth1 is also in"));
    add("b.conf", "mrc1", "eth2 index");
    CHECK_THROWS_WITH(read_config_files(path), Contains("b.conf: line 3: "));
    add("b.conf", "mrc1", "eth2");
    std::filesystem::create_directory(path + "/c.conf");
    CHECK_THROWS_WITH(read_config_files(path), EndsWith("c.conf: cannot read it: Is a directory"));
}
