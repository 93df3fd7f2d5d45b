// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <termios.h>

#include <chrono>
#include <csignal>
#include <iosfwd>
#include <optional>
#include <string>

namespace mrcctl {

struct Screen {
    std::size_t columns = 80;
    std::size_t rows = 0; ///< 0 for no limit
    bool colour = false;
};

/// Borrows the whole terminal, and gives it back as it was.
class Terminal {
public:
    /// Whether standard output is a terminal that can redraw.
    static bool is_present();

    explicit Terminal(std::ostream& out);
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    [[nodiscard]] Screen screen() const;
    void draw(const std::string& frame);

    enum class Wake { timeout, resized, quit };
    /// Ends early for a resize, the key q, or a signal to end.
    Wake wait_until(std::chrono::steady_clock::time_point deadline);

private:
    void enter();
    void leave();
    std::optional<Wake> take_signal();

    std::ostream& out_;
    std::optional<termios> keyboard_; ///< as it was; empty if standard input is not one
    sigset_t blocked_before_{};
    int signals_ = -1;
};

} // namespace mrcctl
