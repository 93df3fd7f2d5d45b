# SPDX-License-Identifier: GPL-2.0
# Draws "seconds,goodput" rows as SVG. plot() in timeline.bash sets the variables.

function x(seconds) { return LEFT + (RIGHT - LEFT) * seconds / duration }
function y(mbps) { return BOTTOM - (BOTTOM - TOP) * mbps / (1.15 * line) }

function text(at_x, at_y, anchor, words) {
	printf "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", at_x, at_y, anchor, words
}

function draw_axes(    mbps, seconds) {
	for (mbps = 0; mbps <= line; mbps += line / 4) {
		printf "<path d='M%d %.1fH%d' stroke='#ccc'/>\n", LEFT, y(mbps), RIGHT
		text(LEFT - 8, y(mbps) + 4, "end", mbps)
	}
	for (seconds = 0; seconds <= duration + step / 2; seconds += 0.5)
		text(x(seconds), BOTTOM + 18, "middle", seconds)
	text(LEFT - 8, TOP + 4, "end", "Mb/s")
	text((LEFT + RIGHT) / 2, BOTTOM + 38, "middle", "seconds (" method ")")
}

function draw_fault() {
	printf "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='#fbe5dc'/>\n",
	       x(from - start), TOP, x(to - start) - x(from - start), BOTTOM - TOP
	text(x((from + to) / 2 - start), BOTTOM - 12, "middle", label)
}

function draw_goodput(    row) {
	printf "<polyline fill='none' stroke='#1f5fa8' stroke-width='1.5' points='"
	for (row = 1; row <= rows; row++)
		printf "%.1f,%.1f%s", x(times[row] + step / 2), y(rates[row]), row % 8 ? " " : "\n"
	print "'/>"
}

NR > 1 {
	times[++rows] = $1
	rates[rows] = $2
}

END {
	LEFT = 60; RIGHT = 700; TOP = 40; BOTTOM = 270
	duration = times[rows] + step
	print "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 320'",
	      "font-family='sans-serif' font-size='13'>"
	print "<rect width='720' height='320' fill='white'/>"
	text((LEFT + RIGHT) / 2, 22, "middle", title)
	draw_fault()
	draw_axes()
	draw_goodput()
	print "</svg>"
}
