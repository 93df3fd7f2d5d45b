# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# An Open MPI job on the four hosts of `fabric srv6 hosts=4`, for a scenario and the demo.

MPI_LOG=$RESULTS/allreduce.log
MPI_STOP=/run/allreduce-stop

# mpirun's own connections are TCP over the mrc devices, so they meet the same faults.
start_allreduce() {
	local -x UCX_TLS=rc_verbs,ud_verbs,self
	local -x OMPI_MCA_pml=ucx OMPI_MCA_opal_common_ucx_devices=any OMPI_MCA_opal_common_ucx_tls=any
	local -x OMPI_MCA_plm_rsh_agent=$LAB/../mpi/login OMPI_MCA_plm_rsh_no_tree_spawn=1
	# The same two for Open MPI 5.
	local -x PRTE_MCA_plm_ssh_agent=$LAB/../mpi/login PRTE_MCA_plm_ssh_no_tree_spawn=1
	# The ranks share the guest's processors, and every plug-in is slow to load there. They
	# keep the normal policy, since an idle task that yields is set back by seconds.
	local -x OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_opal_common_ucx_progress_iterations=1
	local -x OMPI_MCA_btl=self OMPI_MCA_osc=ucx
	local -x OMPI_MCA_coll=basic,tuned,libnbc HWLOC_PLUGINS_PATH=/nonexistent
	rm -f $MPI_STOP
	: >"$MPI_LOG"
	{
		"$LAB/../mpi/login" h1 mpirun --allow-run-as-root --bind-to none --host h1,h2,h3,h4 \
			"$BUILD/bin/mrc-allreduce" $MPI_STOP >>"$MPI_LOG" 2>&1 || exit
	} &
	MPI_PID=$!
}

rounds_done() {
	grep -c 'is right on 4 ranks' "$MPI_LOG" || true
}

# await_rounds COUNT: that many more.
await_rounds() {
	local wanted=$(($(rounds_done) + $1))
	while (($(rounds_done) < wanted)); do
		kill -0 "$MPI_PID" 2>/dev/null || fail "the job ended:"$'\n'"$(tail -n 30 "$MPI_LOG")"
		sleep 0.3
	done
	echo "ok: $(tail -n 1 "$MPI_LOG")"
}

finish_allreduce() {
	touch $MPI_STOP
	wait "$MPI_PID" || fail "the job failed:"$'\n'"$(tail -n 30 "$MPI_LOG")"
}

# cut_plane PLANE: every host's cable loses its carrier.
cut_plane() {
	local host
	for host in "${HOSTS[@]}"; do
		ip -netns "p$1leaf${LEAF_OF[${host#h}]}" link set dev "to$host" down
	done
}

# expect_over_rdma HOST: a rank sends at least its whole vector in each round. Shared memory
# would leave the ports idle, and TCP would show on the mrc netdev.
expect_over_rdma() {
	local vector_bytes least plain sent
	read -r _ _ _ vector_bytes _ < <(grep -m 1 '^round' "$MPI_LOG")
	least=$(($(rounds_done) * vector_bytes))
	plain=$(port_counter "$1" "$(device "$1")" tx_bytes)
	sent_since_mark "$1"
	echo "$1 sent on its planes, in bytes: ${sent[*]}"
	expect "of which RDMA" $(($(IFS=+ && echo "${sent[*]}") - plain)) -ge $least
	expect "and plain IP" "$plain" -lt $((least / 20))
	expect "the idlest plane's load, in % of the busiest's" "$(evenness "${sent[@]}")" -ge 20
	expect "queue pairs that failed" "$(counter "$1" qp_errors)" = 0
}

allreduce_through_faults() {
	local host
	# The planes share the guest's processors, so by their delays some would seem the slower.
	set_everywhere equal-turns on
	for host in "${HOSTS[@]}"; do
		mark_ports "$host"
	done
	step "Open MPI sums a vector over four hosts, through UCX, and checks every element"
	start_allreduce
	await_rounds 10

	step "Spine 1 of plane 3 reboots, and passes nothing meanwhile"
	silence_spine 3 1
	await_rounds 10
	expect "packets that it swallowed" "$(dropped p3spine1)" -gt 0

	step "Plane 5 is cut as well"
	cut_plane 5
	await_rounds 10

	step "The spine is back"
	mend_spine 3 1
	await_rounds 5
	finish_allreduce

	step "It went over the planes, as RDMA"
	for host in "${HOSTS[@]}"; do
		expect_over_rdma "$host"
	done
}
