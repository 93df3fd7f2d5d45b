# SPDX-License-Identifier: GPL-2.0
# lab: cpus=2 timeout=400
# A four-host Open MPI allreduce over UCX keeps running while a spine reboots and a plane is cut.
source "$LAB/scenario.sh"
source "$LAB/../mpi/job.sh"

fabric srv6 hosts=4
allreduce_through_faults
