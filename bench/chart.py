#!/usr/bin/env python3
"""Draws the ratios that race.py prints, on a logarithmic scale: race.py | chart.py >chart.svg"""

import html
import math
import re
import sys

ROW, LEFT, DOUBLING = 20, 190, 90

ratios = [(found[1], float(found[2])) for line in sys.stdin if (found := re.match(r"(\w+) +\d.*? ([\d.]+)x", line))]
ratios.sort(key=lambda item: -item[1])
doublings = math.ceil(math.log2(ratios[0][1]))
bottom = ROW * len(ratios) + 10
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + DOUBLING * doublings + 50}" height="{bottom + 45}"'
      ' font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="white"/>')
for step in range(doublings + 1):
    x = LEFT + DOUBLING * step
    print(f'<path d="M{x} 5V{bottom}" stroke="{"#ddd" if step else "black"}"/>'
          f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">{2 ** step}x</text>')
for row, (name, ratio) in enumerate(ratios):
    y, width = 10 + ROW * row, DOUBLING * math.log2(ratio)
    print(f'<text x="10" y="{y + 11}">{html.escape(name)}</text>'
          f'<path d="M{LEFT} {y}h{width:.0f}v14H{LEFT}z" fill="{"#36c" if ratio >= 1 else "#c63"}"/>'
          f'<text x="{LEFT + max(width, 0) + 5:.0f}" y="{y + 11}">{ratio:.2f}</text>')
print(f'<text x="{LEFT}" y="{bottom + 35}">speed, as a multiple of the best plain C</text>\n</svg>')
