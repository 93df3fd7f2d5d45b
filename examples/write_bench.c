// SPDX-License-Identifier: GPL-2.0
// Measures RDMA writes through the OCP MRC API, and checks what arrives.
//
//     cc -o write-bench write_bench.c $(pkg-config --cflags --libs mrc)
//     write-bench DEVICE GID_INDEX                                  on the target
//     write-bench DEVICE GID_INDEX TARGET SECONDS [EV_PROFILE]      on the writer; ^C ends it early
#define _GNU_SOURCE
#include <mrc.h>

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 16, SLOT_WORDS = 16384, TCP_PORT = 18516 };

// What the two ends tell each other. Both are taken to have the same byte order.
struct card {
    union ibv_gid gid;
    struct mrc_device_attr limits;
    uint64_t address;
    uint32_t key, qpn;
};

static uint32_t memory[SLOTS][SLOT_WORDS];
static struct mrc_comp_channel* channel;
static struct mrc_cq* cq;
static struct mrc_qp* qp;
static struct ibv_mr* mr;
static struct card own, peer;
static volatile sig_atomic_t stopped;

static void need(int condition, const char* action)
{
    if (!condition) {
        perror(action);
        exit(1);
    }
}

static void open_device(const char* name, int gid_index)
{
    struct ibv_device** device = ibv_get_device_list(NULL);
    while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
        device++;
    errno = ENODEV;
    struct ibv_context* verbs = device && *device ? ibv_open_device(*device) : NULL;
    need(verbs != NULL, name);
    struct mrc_context* context = mrc_create_context(verbs, NULL);
    int supported;
    need(context && !mrc_query_device(verbs, &own.limits, &supported), "mrc_create_context");
    need(!ibv_query_gid(verbs, 1, gid_index, &own.gid), "ibv_query_gid");

    struct ibv_pd* pd = ibv_alloc_pd(verbs);
    need(pd != NULL, "ibv_alloc_pd");
    mr = ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    need(mr != NULL, "ibv_reg_mr");
    need(!mrc_create_comp_channel(context, &channel), "mrc_create_comp_channel");
    cq = mrc_create_cq(context, SLOTS, NULL, channel, 0);
    need(cq != NULL, "mrc_create_cq");
    struct mrc_qp_init_attr init = {
        .send_cq = cq, .recv_cq = cq, .cap = {SLOTS, 1, 1, 1, 0}, .sq_sig_all = 1, .pd = pd};
    qp = mrc_create_qp(context, &init);
    need(qp && !mrc_get_qpn(qp, &own.qpn), "mrc_create_qp");
    own.address = (uintptr_t)memory;
    own.key = mr->rkey;
}

static int call_target(const char* host)
{
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    char port[8];
    snprintf(port, sizeof(port), "%d", TCP_PORT);
    errno = EHOSTUNREACH;
    need(!getaddrinfo(host, port, &hints, &found), host);
    int link = socket(found->ai_family, SOCK_STREAM, 0);
    need(link >= 0 && !connect(link, found->ai_addr, found->ai_addrlen), "connect");
    return link;
}

static int await_writer(void)
{
    struct sockaddr_in6 any = {.sin6_family = AF_INET6, .sin6_port = htons(TCP_PORT)};
    int listener = socket(AF_INET6, SOCK_STREAM, 0), on = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    need(!bind(listener, (struct sockaddr*)&any, sizeof(any)) && !listen(listener, 1), "listen");
    return accept(listener, NULL, NULL);
}

static void swap_cards(int link)
{
    need(send(link, &own, sizeof(own), 0) == sizeof(own), "send");
    need(recv(link, &peer, sizeof(peer), MSG_WAITALL) == sizeof(peer), "recv");
}

static void connect_qp(int gid_index, const char* ev_profile)
{
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_INIT,
        .dest_qp_num = peer.qpn,
        .ah_attr = {.grh = {.dgid = peer.gid, .sgid_index = (uint8_t)gid_index}, .is_global = 1},
    };
    struct mrc_qp_attr terms = {
        .mpr = {peer.limits.mpr_attr.max_mpr, own.limits.mpr_attr.max_mpr},
        .profile.ev_profile_id = ev_profile ? strtoull(ev_profile, NULL, 0) : 0,
    };
    need(!mrc_modify_qp(qp, &attr, IBV_QP_STATE, &terms, ev_profile ? MRC_QP_EV_PROFILE_ID : 0),
         "moving to INIT");
    struct ibv_recv_wr receive = {0}, *refused;
    need(!mrc_post_recv(qp, &receive, &refused), "mrc_post_recv");
    attr.qp_state = IBV_QPS_RTR;
    need(!mrc_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_DEST_QPN, &terms,
                        MRC_QP_MPR_DEST),
         "moving to RTR");
    attr.qp_state = IBV_QPS_RTS;
    need(!mrc_modify_qp(qp, &attr, IBV_QP_STATE, &terms, MRC_QP_MPR), "moving to RTS");
}

static struct ibv_wc next_completion(void)
{
    struct ibv_wc completion;
    struct mrc_cq* woken;
    for (int armed = 0; mrc_poll_cq(cq, 1, &completion) != 1; armed = !armed) {
        if (!armed)
            need(!mrc_req_notify_cq(cq, 0), "mrc_req_notify_cq");
        else if (mrc_get_cq_event(channel, &woken, NULL) == 0)
            mrc_ack_cq_events(woken, 1);
        else
            need(errno == EINTR, "mrc_get_cq_event");
    }
    errno = EIO;
    need(completion.status == IBV_WC_SUCCESS, ibv_wc_status_str(completion.status));
    return completion;
}

// Each write fills its slot with its own number, in every 256th word.
static void post_write(uint32_t number, enum ibv_wr_opcode opcode)
{
    uint32_t* slot = memory[number % SLOTS];
    for (int word = 0; word < SLOT_WORDS; word += 256)
        slot[word] = number;
    struct ibv_sge source = {(uintptr_t)slot, sizeof(*memory), mr->lkey};
    struct ibv_send_wr *refused, request = {.sg_list = &source, .num_sge = 1, .opcode = opcode};
    request.imm_data = htonl(number);
    request.wr.rdma.remote_addr = peer.address + source.addr - own.address;
    request.wr.rdma.rkey = peer.key;
    need(!mrc_post_send(qp, &request, &refused), "mrc_post_send");
}

static void stop(int signal_number)
{
    stopped = signal_number;
}

static void run_writer(unsigned seconds)
{
    struct timespec start, end;
    uint32_t posted = 0;
    signal(SIGINT, stop);
    signal(SIGALRM, stop);
    alarm(seconds);
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (posted < SLOTS)
        post_write(posted++, IBV_WR_RDMA_WRITE);
    for (int last = 0; !last;) {
        next_completion();
        last = stopped;
        post_write(posted++, last ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE);
    }
    for (int left = SLOTS; left > 0; left--)
        next_completion();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double elapsed = (double)(end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
    printf("%u writes of %zu bytes: %.1f Mb/s\n", posted, sizeof(*memory),
           8e-6 * posted * sizeof(*memory) / elapsed);
}

// An immediate's completion shows that every earlier write is in place too.
static void run_target(void)
{
    uint32_t last = ntohl(next_completion().imm_data);
    errno = EIO;
    for (uint32_t number = last + 1 - SLOTS; number <= last; number++)
        for (int word = 0; word < SLOT_WORDS; word += 256)
            need(memory[number % SLOTS][word] == number, "checking the data");
    printf("%u writes arrived, and the last %d are intact\n", last + 1, SLOTS);
}

int main(int argc, char** argv)
{
    if (argc != 3 && argc != 5 && argc != 6) {
        fprintf(stderr, "Usage: %s DEVICE GID_INDEX [TARGET SECONDS [EV_PROFILE]]\n", argv[0]);
        return 2;
    }
    open_device(argv[1], atoi(argv[2]));
    int link = argc > 3 ? call_target(argv[3]) : await_writer();
    swap_cards(link);
    connect_qp(atoi(argv[2]), argc > 5 ? argv[5] : NULL);
    swap_cards(link); // Both are ready.
    if (argc > 3)
        run_writer((unsigned)atoi(argv[4]));
    else
        run_target();
    swap_cards(link); // Both are done: the last acknowledgement has arrived.
    return 0;
}
