// SPDX-License-Identifier: GPL-2.0
#include "command_line.hpp"

#include <iostream>

int main(int argc, char** argv)
{
    return mrcctl::run({argv + 1, argv + argc}, std::cout, std::cerr);
}
