-- SPDX-License-Identifier: GPL-2.0
-- A Wireshark dissector for MRC 1.0 and for mrc's extensions. Documentation/protocol.md has the
-- layouts. It shows the iCRC, and does not check it.

local mrc = Proto("mrc", "Multipath Reliable Connection")
mrc.prefs.port = Pref.uint("UDP port", 4971, "The devices' udp-port")

local UDP_SIZE, BTH_SIZE, ICRC_SIZE, PSNS = 8, 12, 4, 0x1000000

-- Each opcode's name, and what follows its BTH. A TSETH is there only if the BTH says so.
local opcodes = {
    [0xc0] = { "SEND first", "meth", "tseth" },
    [0xc1] = { "SEND middle", "meth", "tseth" },
    [0xc2] = { "SEND last", "meth", "tseth" },
    [0xc3] = { "SEND last with immediate", "meth", "tseth", "immdt" },
    [0xc4] = { "SEND only", "meth", "tseth" },
    [0xc5] = { "SEND only with immediate", "meth", "tseth", "immdt" },
    [0xc6] = { "WRITE first", "meth", "tseth", "reth" },
    [0xc7] = { "WRITE middle", "meth", "tseth", "reth" },
    [0xc8] = { "WRITE last", "meth", "tseth", "reth" },
    [0xc9] = { "WRITE last with immediate", "meth", "tseth", "reth", "immdt" },
    [0xca] = { "WRITE only", "meth", "tseth", "reth" },
    [0xcb] = { "WRITE only with immediate", "meth", "tseth", "reth", "immdt" },
    [0xcc] = { "READ", "meth", "tseth", "reth" },
    [0xce] = { "READ reply" },
    [0xcf] = { "READ reply last" },
    [0xd1] = { "ACK", "aeth" },
    [0xd2] = { "Atomic reply", "result" },
    [0xd3] = { "Compare and swap", "meth", "tseth", "atomic" },
    [0xd4] = { "Fetch and add", "meth", "tseth", "atomic" },
    [0xd5] = { "FLUSH", "meth", "tseth", "feth", "reth" },
    [0xd6] = { "SEND last with invalidate", "meth", "tseth", "ieth" },
    [0xd7] = { "SEND only with invalidate", "meth", "tseth", "ieth" },
    [0xd8] = { "Endpoint request", "erth" },
    [0xd9] = { "Endpoint response", "eeth" },
    [0xda] = { "SACK of replies", "seth" },
    [0xdb] = { "NACK of a reply", "neth" },
    [0xdc] = { "SACK", "seth" },
    [0xdd] = { "NACK", "neth" },
    [0xde] = { "Probe", "peth" },
    [0xdf] = { "Probe of replies", "peth" },
    [0xe4] = { "Datagram", "deth" },
    [0xe5] = { "Datagram with immediate", "deth", "immdt" },
    [0xe8] = { "IP" },
    [0xe9] = { "TCP", "immdt" },
    [0xea] = { "TCP receipt" },
}
local OPCODE_IP, OPCODE_TCP = 0xe8, 0xe9

local opcode_names = {}
for opcode, layout in pairs(opcodes) do
    opcode_names[opcode] = layout[1]
end

local syndromes = {
    [0x1f] = "ACK", [0x61] = "Invalid request", [0x62] = "Access error", [0x63] = "Operation error",
}
for code = 0x20, 0x3f do
    syndromes[code] = "RNR NAK"
end

local reasons = {
    [0x01] = "Trimmed", [0x02] = "Trimmed at the last hop", [0x06] = "No tracking state",
    [0x07] = "No buffer", [0x0a] = "No resource", [0x0b] = "Outside the window",
    [0x19] = "The responder failed",
}
local marks = { [0] = "None", [1] = "Congestion", [2] = "Stop using the path" }
local operations = { [0] = "Port status", [1] = "Path probe" }

-- A field is its name, label, offset and size, and optionally `hex`, `signed`, `flag`, `mask` and
-- `names`.
local function qp_ids(...)
    return { { "sender", "Sender's QP id", 8, 2, hex = true },
        { "receiver", "Receiver's QP id", 10, 2, hex = true }, ... }
end

local function timestamp_word(offset, fields)
    fields[#fields + 1] = { "timestamp", "Timestamp, in 128 ns", offset, 2 }
    fields[#fields + 1] = { "private", "In private units", offset + 2, 1, flag = 0x80 }
    fields[#fields + 1] = { "type", "Timestamp type", offset + 3, 1, mask = 0x0f }
    return fields
end

local headers = {
    bth = { "Base transport header", BTH_SIZE, {
        { "opcode", "Opcode", 0, 1, hex = true, names = opcode_names },
        { "solicited", "Solicited", 1, 1, flag = 0x80 },
        { "pad", "Pad", 1, 1, mask = 0x30 },
        { "version", "Version", 1, 1, mask = 0x0f },
        { "pkey", "P_Key", 2, 2, hex = true },
        { "qp", "Destination QP", 5, 3 },
        { "request", "SACK requested", 8, 1, flag = 0x80 },
        { "resent", "Resent", 8, 1, flag = 0x20 },
        { "stamped", "TSETH present", 8, 1, flag = 0x10 },
        { "in_turn", "In turn", 8, 1, flag = 0x01 },
        { "psn", "PSN", 9, 3 } } },
    meth = { "Message header", 4, {
        { "receives", "Messages that take a receive", 0, 2 },
        { "msn", "Message number", 2, 2 } } },
    tseth = { "Timestamp header", 4, timestamp_word(0, {}) },
    reth = { "RDMA header", 16, {
        { "address", "Address", 0, 8, hex = true },
        { "key", "R_Key", 8, 4, hex = true },
        { "length", "Message length", 12, 4 } } },
    immdt = { "Immediate data", 4, { { "value", "Value", 0, 4, hex = true } } },
    ieth = { "Invalidate header", 4, { { "key", "R_Key", 0, 4, hex = true } } },
    atomic = { "Atomic header", 28, {
        { "address", "Address", 0, 8, hex = true },
        { "key", "R_Key", 8, 4, hex = true },
        { "operand", "To swap in or add", 12, 8 },
        { "compare", "To compare", 20, 8 } } },
    feth = { "Flush header", 4, {
        { "region", "Whole region", 3, 1, mask = 0x30 },
        { "type", "Placement type", 3, 1, mask = 0x0f } } },
    result = { "Atomic result", 8, { { "value", "Old value", 0, 8 } } },
    deth = { "Datagram header", 8, {
        { "qkey", "Q_Key", 0, 4, hex = true },
        { "qp", "Source QP", 5, 3 } } },
    aeth = { "ACK header", 4, {
        { "syndrome", "Syndrome", 0, 1, hex = true, names = syndromes },
        { "msn", "Messages finished", 1, 3 } } },
    seth = { "SACK header", 36, qp_ids(
        { "mark", "Mark", 1, 1, mask = 0x60, names = marks },
        { "probe", "Answers a probe", 1, 1, flag = 0x02 },
        { "trigger", "Trigger's offset, or probe id", 2, 2, signed = true },
        { "entropy", "Entropy", 4, 4, hex = true },
        { "cumulative", "Cumulative PSN", 13, 3 },
        { "mpr", "MPR, in 128 packets", 17, 1 },
        { "offset", "Bitmap's offset", 18, 2, signed = true },
        { "bitmap", "Bitmap", 20, 8, hex = true },
        { "timestamp", "Timestamp, echoed", 28, 2 },
        { "held", "Out of order", 30, 2, mask = 0x7fff },
        { "restore", "Restore the window", 32, 1, flag = 0x80 },
        { "penalty", "Window penalty", 32, 1, mask = 0x7f },
        { "received", "Received, in 256 bytes", 33, 3 }) },
    neth = { "NACK header", 20, qp_ids(
        { "reason", "Reason", 2, 1, hex = true, names = reasons },
        { "entropy", "Entropy", 4, 4, hex = true },
        { "psn", "PSN", 13, 3 },
        { "timestamp", "Timestamp, echoed", 18, 2 }) },
    peth = { "Probe header", 16,
        timestamp_word(12, qp_ids({ "id", "Probe id", 4, 2, hex = true })) },
    erth = { "Endpoint request header", 16, timestamp_word(12, {
        { "operation", "Operation", 1, 1, mask = 0x03, names = operations },
        { "ports", "Port mask", 4, 4, hex = true } }) },
    eeth = { "Endpoint response header", 36, {
        { "operation", "Operation", 1, 1, mask = 0x0c, names = operations },
        { "timestamp", "Timestamp, echoed", 28, 2 } } },
}

local function declare(name, field)
    local label, bits = field[2], 8 * field[4]
    if field.flag then
        return ProtoField.bool(name, label, bits, nil, field.flag)
    end
    local make = ProtoField[(field.signed and "int" or "uint") .. bits]
    return make(name, label, field.hex and base.HEX or base.DEC, field.names, field.mask)
end

local payload_field = ProtoField.bytes("mrc.payload", "Payload")
local length_field = ProtoField.uint32("mrc.length", "Payload length")
local icrc_field = ProtoField.uint32("mrc.icrc", "iCRC", base.HEX)
local declared = { payload_field, length_field, icrc_field }
for name, header in pairs(headers) do
    header.field = ProtoField.none("mrc." .. name, header[1])
    declared[#declared + 1] = header.field
    table.sort(header[3], function(a, b)
        return a[3] < b[3] or a[3] == b[3] and (a.flag or a.mask or 0) > (b.flag or b.mask or 0)
    end)
    for _, field in ipairs(header[3]) do
        field.field = declare("mrc." .. name .. "." .. field[1], field)
        declared[#declared + 1] = field.field
    end
end
mrc.fields = declared

local trimmed = ProtoExpert.new("mrc.trimmed", "Trimmed by a switch", expert.group.SEQUENCE,
    expert.severity.NOTE)
local too_short = ProtoExpert.new("mrc.short", "Shorter than its headers", expert.group.MALFORMED,
    expert.severity.ERROR)
local unknown = ProtoExpert.new("mrc.unknown", "Unknown opcode", expert.group.UNDECODED,
    expert.severity.WARN)
mrc.experts = { trimmed, too_short, unknown }

local udp_length = Field.new("udp.length")

-- Returns the offset after the header. Fields beyond what was captured are left out.
local function add_header(tvb, tree, name, offset)
    local header = headers[name]
    local captured = math.min(header[2], tvb:len() - offset)
    if captured > 0 then
        local subtree = tree:add(header.field, tvb(offset, captured))
        for _, field in ipairs(header[3]) do
            if field[3] + field[4] <= captured then
                subtree:add(field.field, tvb(offset + field[3], field[4]))
            end
        end
    end
    return offset + header[2]
end

-- One packet of `size` bytes at `start`. Returns its summary, and where its payload lies.
local function add_packet(tvb, root, start, size, is_trimmed)
    local opcode = tvb(start, 1):uint()
    local layout = opcodes[opcode] or { string.format("Opcode 0x%02x", opcode) }
    local tree = root:add(mrc, tvb(start, math.min(size, tvb:len() - start)))
    local summary = string.format("%s, QP %d, PSN %d%s", layout[1], tvb(start + 5, 3):uint(),
        tvb(start + 9, 3):uint(), tvb(start + 8, 1):bitfield(2) == 1 and ", resent" or "")
    tree:append_text(", " .. summary)

    local offset = add_header(tvb, tree, "bth", start)
    for index = 2, #layout do
        if layout[index] ~= "tseth" or tvb(start + 8, 1):bitfield(3) == 1 then
            offset = add_header(tvb, tree, layout[index], offset)
        end
    end
    if is_trimmed then
        tree:add_proto_expert_info(trimmed)
        return summary .. ", trimmed"
    end
    if not opcodes[opcode] then
        tree:add_proto_expert_info(unknown)
    end

    -- It has no pad and no iCRC.
    if opcode == OPCODE_TCP then
        return summary, offset < tvb:len() and tvb(offset)
    end

    local icrc_at = start + size - ICRC_SIZE
    local payload_size = icrc_at - offset - tvb(start + 1, 1):bitfield(2, 2)
    if payload_size < 0 then
        tree:add_proto_expert_info(too_short)
        return summary .. ", too short"
    end
    local captured = math.min(payload_size, tvb:len() - offset)
    tree:add(length_field, payload_size):set_generated()
    if captured > 0 then
        tree:add(payload_field, tvb(offset, captured))
    end
    if icrc_at + ICRC_SIZE <= tvb:len() then
        tree:add_le(icrc_field, tvb(icrc_at, ICRC_SIZE))
    end
    return summary, opcode == OPCODE_IP and captured > 0 and tvb(offset, captured)
end

-- A capture on a host shows a GSO burst as one datagram, and not the size of its packets. The
-- second begins where the same P_Key and QP come again, with the next PSN.
local function packet_size(tvb)
    local bytes = tvb:raw()
    local next_psn = (tvb(9, 3):uint() + 1) % PSNS
    local found = BTH_SIZE
    while true do
        found = bytes:find(bytes:sub(3, 8), found + 1, true)
        if not found or found - 3 + BTH_SIZE > #bytes then
            return tvb:reported_len()
        end
        local start = found - 3
        if start % 4 == 0 and tvb(start + 9, 3):uint() == next_psn then
            return start
        end
    end
end

function mrc.dissector(tvb, pinfo, root)
    if tvb:len() < BTH_SIZE then
        return 0
    end
    local layout = opcodes[tvb(0, 1):uint()]
    local lengths = { udp_length() }
    local total = tvb:reported_len()
    local size = tvb(0, 1):uint() == OPCODE_TCP and total or packet_size(tvb)
    -- A NACK borrows the UDP length of the packet that was trimmed.
    local is_trimmed = #lengths > 0 and lengths[#lengths].value > UDP_SIZE + total and
        not (layout and layout[2] == "neth")

    pinfo.cols.protocol = "MRC"
    local summary, ip_packet = add_packet(tvb, root, 0, size, is_trimmed)
    for start = size, tvb:len() - BTH_SIZE, size do
        add_packet(tvb, root, start, math.min(size, total - start))
    end
    if size < total then
        summary = string.format("%s, in a burst of %d", summary, math.ceil(total / size))
    end
    pinfo.cols.info = summary
    if ip_packet then
        Dissector.get("ip"):call(ip_packet:tvb(), pinfo, root)
    end
    return tvb:len()
end

local registered_port

local function register()
    local ports = DissectorTable.get("udp.port")
    -- The user may have given the old port to another dissector.
    if registered_port and tostring(ports:get_dissector(registered_port)) == "MRC" then
        ports:remove(registered_port, mrc)
    end
    registered_port = mrc.prefs.port
    ports:add(registered_port, mrc)
end

mrc.prefs_changed = register
register()
