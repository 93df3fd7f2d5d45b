// SPDX-License-Identifier: GPL-2.0
// Catch2's versions spell these options differently, or differ in their defaults.
#if MRC_CATCH_VERSION == 2
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#include <catch2/catch_session.hpp>
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): std::terminate reports it as well as we could.
int main(int argc, char** argv)
{
    Catch::Session session;
    Catch::ConfigData& defaults = session.configData();
    defaults.rngSeed = 0;
    // A tag that matches no test is a failure. Colours would litter the log of a guest's console.
#if MRC_CATCH_VERSION == 2
    defaults.warnings = Catch::WarnAbout::NoTests;
    defaults.useColour = Catch::UseColour::No;
#else
    defaults.warnings = Catch::WarnAbout::UnmatchedTestSpec;
    defaults.defaultColourMode = Catch::ColourMode::None;
    defaults.runOrder = Catch::TestRunOrder::Declared;
#endif
    return session.run(argc, argv);
}
