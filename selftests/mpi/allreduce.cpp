// SPDX-License-Identifier: GPL-2.0
// Sums a vector over all ranks, round after round, and checks every element on every rank.
// Rank 0 prints a line for each round, and ends the job once the given file exists.
#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <vector>

namespace {

constexpr int elements = 32 * 1024;

// Different for every round, element and rank, so that a stale or misplaced piece spoils a sum.
uint64_t contribution(uint64_t round, uint64_t element, uint64_t rank)
{
    const uint64_t mixed = ((round << 32) + (element << 8) + rank) * 0x9e3779b97f4a7c15;
    return mixed ^ (mixed >> 29);
}

void reduce_and_check(uint64_t round, int rank, int ranks)
{
    static std::vector<uint64_t> mine(elements);
    static std::vector<uint64_t> sums(elements);
    for (int i = 0; i < elements; i++)
        mine[i] = contribution(round, i, rank);
    MPI_Allreduce(mine.data(), sums.data(), elements, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);

    for (int i = 0; i < elements; i++) {
        uint64_t wanted = 0;
        for (int other = 0; other < ranks; other++)
            wanted += contribution(round, i, other);
        if (sums[i] != wanted) {
            std::cerr << "rank " << rank << ", round " << round << ": sum " << i << " is "
                      << sums[i] << ", not " << wanted << '\n';
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 2) {
        std::cerr << "Usage: mpirun ... mrc-allreduce STOP_FILE\n";
        return 2;
    }
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int stop = 0;
    for (uint64_t round = 1; stop == 0; round++) {
        reduce_and_check(round, rank, ranks);
        std::error_code unreadable;
        stop = rank == 0 && std::filesystem::exists(argv[1], unreadable) ? 1 : 0;
        // Also tells rank 0 that every rank has checked its sums.
        MPI_Allreduce(MPI_IN_PLACE, &stop, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (rank == 0)
            std::cout << "round " << round << " of " << elements * sizeof(uint64_t)
                      << " bytes is right on " << ranks << " ranks" << std::endl;
    }
    MPI_Finalize();
    return 0;
}
