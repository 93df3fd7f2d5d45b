// SPDX-License-Identifier: GPL-2.0
// The wire decoder stays within its input, and reads back whatever it has read and written.
#include "fuzz.hpp"
#include "proto.hpp"

#include <vector>

namespace {

using Bytes = std::vector<uint8_t>;

// Each buffer is exactly as long as is promised, so that the sanitizer sees an overrun.
Bytes written(const mrc_envelope& envelope)
{
    Bytes bytes(mrc_envelope_size(&envelope));
    mrc_envelope_write(bytes.data(), &envelope);
    return bytes;
}

Bytes written(const mrc_header& header)
{
    Bytes bytes(mrc_header_size(&header));
    require(mrc_header_write(bytes.data(), &header) == bytes.size(), "a header has its size");
    return bytes;
}

void try_envelope(const uint8_t* data, size_t size)
{
    mrc_envelope envelope{};
    if (!mrc_envelope_parse(&envelope, data, size))
        return;
    require(mrc_envelope_size(&envelope) <= size, "an envelope is within its frame");
    const Bytes first = written(envelope);
    mrc_envelope again{};
    require(mrc_envelope_parse(&again, first.data(), first.size()),
            "a written envelope can be read");
    require(written(again) == first, "an envelope reads back the same");

    Bytes inner(first.begin() + mrc_envelope_outer_size(&envelope), first.end());
    inner.resize(inner.size() + MRC_BTH_SIZE);
    mrc_inner_to_segment(inner.data(), envelope.ipv4, envelope.transport_size, data[size - 1]);
    mrc_icrc_mask(inner.data(), envelope.ipv4);
}

void try_header(const uint8_t* data, size_t size)
{
    mrc_header trimmed{};
    const bool has_bth = mrc_header_parse_trimmed(&trimmed, data, size);
    mrc_header header{};
    const unsigned header_size = mrc_header_parse(&header, data, size);
    if (header_size == 0)
        return;
    require(header_size <= size && header_size <= MRC_MAX_HEADER_SIZE, "a header is within bounds");
    require(has_bth && trimmed.psn == header.psn && trimmed.dest_qpn == header.dest_qpn,
            "a whole packet can be read as a trimmed one");
    const Bytes first = written(header);
    mrc_header again{};
    require(mrc_header_parse(&again, first.data(), first.size()) == first.size(),
            "a written header can be read");
    require(written(again) == first, "a header reads back the same");
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    try_envelope(data, size);
    try_header(data, size);
    return 0;
}
