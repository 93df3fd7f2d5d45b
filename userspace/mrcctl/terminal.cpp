// SPDX-License-Identifier: GPL-2.0
#include "terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <ostream>
#include <system_error>

namespace mrcctl {
namespace {

// The second screen, without a cursor; and back.
constexpr std::string_view enter_screen = "\033[?1049h\033[?25l";
constexpr std::string_view leave_screen = "\033[?25h\033[?1049l";
constexpr std::string_view go_home = "\033[H";
constexpr std::string_view clear_line = "\033[K";
constexpr std::string_view clear_below = "\033[J";

std::string_view environment(const char* name)
{
    const char* const value = std::getenv(name);
    return value ? value : "";
}

} // namespace

bool Terminal::is_present()
{
    return isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb";
}

Terminal::Terminal(std::ostream& out) : out_(out)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH})
        sigaddset(&wanted, number);
    signals_ = signalfd(-1, &wanted, SFD_CLOEXEC);
    if (signals_ < 0)
        throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
    sigprocmask(SIG_BLOCK, &wanted, &blocked_before_);
    if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0)
        keyboard_ = modes;
    enter();
}

Terminal::~Terminal()
{
    leave();
    close(signals_);
    sigprocmask(SIG_SETMASK, &blocked_before_, nullptr);
}

void Terminal::enter()
{
    if (keyboard_) {
        termios keys = *keyboard_;
        keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        keys.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    }
    out_ << enter_screen << std::flush;
}

void Terminal::leave()
{
    out_ << leave_screen << std::flush;
    if (keyboard_)
        tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_);
}

Screen Terminal::screen() const
{
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        size = {.ws_row = 24, .ws_col = 80, .ws_xpixel = 0, .ws_ypixel = 0};
    return {size.ws_col, size.ws_row, environment("NO_COLOR").empty()};
}

/// Over the last frame, since clearing first would flicker. A break after the last row would
/// scroll.
void Terminal::draw(const std::string& frame)
{
    std::string bytes(go_home);
    for (const char c : std::string_view(frame).substr(0, frame.size() - 1))
        bytes += c == '\n' ? std::string(clear_line) + c : std::string(1, c);
    out_ << bytes << clear_below << std::flush;
}

std::optional<Terminal::Wake> Terminal::take_signal()
{
    signalfd_siginfo signal{};
    if (read(signals_, &signal, sizeof(signal)) != sizeof(signal))
        return std::nullopt;
    if (signal.ssi_signo == SIGTSTP) {
        leave();
        raise(SIGSTOP);
        enter();
        return Wake::resized;
    }
    return signal.ssi_signo == SIGWINCH ? Wake::resized : Wake::quit;
}

Terminal::Wake Terminal::wait_until(std::chrono::steady_clock::time_point deadline)
{
    std::array<pollfd, 2> sources{
        {{signals_, POLLIN, 0}, {keyboard_ ? STDIN_FILENO : -1, POLLIN, 0}}};
    for (;;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(
            deadline - std::chrono::steady_clock::now());
        if (poll(sources.data(), sources.size(), std::max(0, static_cast<int>(left.count()))) <= 0)
            return Wake::timeout;
        if (const auto wake = sources[0].revents != 0 ? take_signal() : std::nullopt)
            return *wake;
        char key = 0;
        if (sources[1].revents != 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q'))
            return Wake::quit;
    }
}

} // namespace mrcctl
