// Operations per second over operations per DRAM byte, both logarithmic, under one roof per precision.
function rooflinePlot(rows) {
  const points = rows
    .map(([name, intensity, flops, peak, bandwidth]) => ({ name, intensity, flops, peak, bandwidth }))
    .filter((point) => point.intensity > 0);
  if (points.length === 0) return [];

  const [width, height, left, right, top, bottom] = [380, 200, 76, 366, 8, 166];
  const decades = (values) => [
    Math.floor(Math.log10(Math.min(...values)) - 0.3),
    Math.ceil(Math.log10(Math.max(...values)) + 0.3),
  ];
  const [x0, x1] = decades(points.flatMap((point) => [point.intensity, point.peak / point.bandwidth]));
  const [y0, y1] = decades(points.flatMap((point) => [point.flops, point.peak]));
  if (![x0, x1, y0, y1].every(Number.isFinite)) return [];
  const x = (value) => left + ((Math.log10(value) - x0) / (x1 - x0)) * (right - left);
  const y = (value) => bottom - ((Math.log10(value) - y0) / (y1 - y0)) * (bottom - top);

  const plot = svg("svg", { class: "roofline", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Roofline" });
  const label = (text, at, anchor) => svg("text", { x: at[0], y: at[1], "text-anchor": anchor }, text);
  for (let power = x0; power <= x1; power += Math.ceil((x1 - x0) / 6)) {
    const value = Number(`1e${power}`);
    plot.append(svg("path", { class: "grid", d: `M${x(value)} ${top}V${bottom}` }), label(String(value), [x(value), bottom + 14], "middle"));
  }
  for (let power = y0; power <= y1; power += Math.ceil((y1 - y0) / 6)) {
    const value = 10 ** power;
    plot.append(svg("path", { class: "grid", d: `M${left} ${y(value)}H${right}` }), label(tickLabel(value, "flop/s"), [left - 5, y(value) + 4], "end"));
  }
  plot.append(label("FLOP per DRAM byte", [(left + right) / 2, height - 4], "middle"));

  for (const { name, intensity, flops, peak, bandwidth } of points) {
    const start = Math.max(10 ** x0, 10 ** y0 / bandwidth);
    const roof = [[start, start * bandwidth], [peak / bandwidth, peak], [10 ** x1, peak]];
    plot.append(svg("g", { class: name },
      svg("polyline", { points: roof.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
      label(name, [right - 3, y(peak) - 4], "end"),
      svg("circle", { cx: x(intensity), cy: y(flops), r: 4.5 })));
  }
  return [plot];
}
