// The whole run at a glance: a lane for each depth of ranges, each stream and each curve.

const [laneHeight, curveHeight, axisHeight, gutter, mostLanes] = [20, 36, 20, 170, 256];

function timelineLanes() {
  const lanes = new Map();
  for (const record of records) {
    if (!record.span) continue;
    if (!lanes.has(record.span[0])) {
      const [device, isRange, number] = pooled(record.span[0]);
      const title = isRange ? (number === 0 ? "ranges" : "nested ranges") : `stream ${number}`;
      lanes.set(record.span[0], { device, title, sort: isRange ? 0 : 1, number, height: laneHeight, members: [] });
    }
    lanes.get(record.span[0]).members.push(record);
  }
  const curves = report.curves.map(([title, unit, device, points], number) => {
    const peak = unit === "%" ? 100 : Math.max(0, ...points.map((point) => point[2]));
    return { device, title, sort: 2, number, height: curveHeight, unit, points, peak };
  });
  const all = [...lanes.values(), ...curves];
  all.sort((a, b) => a.device.localeCompare(b.device, "en", { numeric: true }) || a.sort - b.sort || a.number - b.number);
  return all;
}

function colourOf(record) {
  if (record.kind !== "kernel") return record.kind === "range" ? "#66758c" : "#9a7b4f";
  let hash = 0;
  for (const character of record.ownName) hash = (hash * 31 + character.codePointAt(0)) % 3571;
  return `hsl(${(hash * 137) % 360} 50% 44%)`;
}

class Timeline {
  constructor(onSelect) {
    const lanes = timelineLanes();
    this.lanes = lanes.slice(0, mostLanes);
    this.hint = lanes.length > mostLanes ? `the first ${mostLanes} of ${lanes.length} lanes; ` : "";
    this.hint += "click to select; to zoom, export with --format trace and open it in Perfetto";
    this.measure();
    if (!(this.end > this.start)) return;

    byId("timeline").hidden = false;
    byId("pointed").textContent = this.hint;
    this.canvas = byId("timeline").querySelector("canvas");
    this.canvas.addEventListener("mousemove", (event) => this.point(event));
    this.canvas.addEventListener("mouseleave", () => (byId("pointed").textContent = this.hint));
    this.canvas.addEventListener("click", (event) => {
      const record = this.point(event);
      if (record) onSelect(record);
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    addEventListener("resize", () => this.draw());
    this.draw();
  }

  measure() {
    [this.start, this.end, this.height] = [Infinity, -Infinity, 0];
    for (const lane of this.lanes) {
      lane.top = this.height;
      this.height += lane.height;
      for (const [start, end] of lane.points ?? lane.members.map((record) => record.span.slice(1))) {
        this.start = Math.min(this.start, start);
        this.end = Math.max(this.end, end);
      }
    }
  }

  x(time) {
    return gutter + ((time - this.start) / (this.end - this.start)) * (this.width - gutter - 2);
  }

  draw() {
    const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
    this.canvas.style.height = `${this.height + axisHeight}px`;
    this.width = this.canvas.clientWidth;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = (this.height + axisHeight) * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.drawAxis(pen, theme);
    const severalDevices = this.lanes.some((lane) => lane.device !== this.lanes[0].device);
    for (const lane of this.lanes) {
      pen.fillStyle = theme("--faint");
      pen.fillText((severalDevices ? `${lane.device} ` : "") + lane.title, 0, lane.top + 11, gutter - 8);
      if (lane.points) this.drawCurve(pen, lane, theme);
      else this.drawSpans(pen, lane);
    }
    this.mark(this.marked);
  }

  drawAxis(pen, theme) {
    const rough = ((this.end - this.start) * 110) / Math.max(110, this.width - gutter);
    const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
    for (let time = 0; time < this.end - this.start; time += step) {
      const x = Math.round(this.x(this.start + time));
      pen.fillStyle = theme("--line");
      pen.fillRect(x, 0, 1, this.height + axisHeight);
      pen.fillStyle = theme("--faint");
      if (x + 55 < this.width) pen.fillText(time === 0 ? "0" : tickLabel(time, "ns"), x + 4, this.height + 12);
    }
  }

  // Of the launches that share one pixel, only the first is drawn.
  drawSpans(pen, lane) {
    const painted = new Set();
    for (const record of lane.members) {
      const left = this.x(record.span[1]);
      const width = this.x(record.span[2]) - left;
      if (width < 1 && painted.has(Math.floor(left))) continue;
      painted.add(Math.floor(left));
      pen.fillStyle = colourOf(record);
      pen.fillRect(left, lane.top + 2, width > 4 ? width - 1 : Math.max(1, width), lane.height - 4);
      if (width > 30 && pen.measureText(record.ownName).width < width - 8) {
        pen.fillStyle = "#fff";
        pen.fillText(record.ownName, left + 4, lane.top + 11);
      }
    }
  }

  drawCurve(pen, lane, theme) {
    const floor = lane.top + lane.height - 2;
    pen.fillText(`0 to ${tickLabel(lane.peak, lane.unit)}`, 0, lane.top + 25, gutter - 8);
    pen.fillStyle = theme("--accent");
    pen.beginPath();
    for (const [start, end, value] of lane.points) {
      const height = Math.min(1, value / (lane.peak || 1)) * (lane.height - 6);
      pen.rect(this.x(start), floor - height, this.x(end) - this.x(start), height);
    }
    pen.fill();
    pen.fillStyle = theme("--line");
    pen.fillRect(gutter, floor, this.width - gutter, 1);
  }

  // Names what lies under the pointer, and returns it if it is a record.
  point({ offsetX, offsetY }) {
    const lane = this.lanes.find(({ top, height }) => offsetY >= top && offsetY < top + height);
    const distance = (start, end) => Math.max(0, this.x(start) - offsetX, offsetX - this.x(end));
    const sample = lane?.points?.find(([start, end]) => distance(start, end) < 1);
    let [nearest, least] = [undefined, 3];
    for (const record of lane?.members ?? []) {
      const away = distance(record.span[1], record.span[2]);
      if (away < least) [nearest, least] = [record, away];
    }
    let text = sample ? `${lane.title} ${quantity(sample[2], lane.unit)}` : this.hint;
    if (nearest) text = `${nearest.fullName}, ${quantity(nearest.span[2] - nearest.span[1], "ns")}`;
    byId("pointed").textContent = text;
    this.canvas.style.cursor = nearest ? "pointer" : "";
    return nearest;
  }

  mark(record) {
    this.marked = record;
    const lane = this.canvas && record?.span && this.lanes.find(({ members }) => members?.[0].span[0] === record.span[0]);
    byId("cursor").hidden = !lane;
    if (!lane) return;
    const [left, right] = [this.x(record.span[1]), this.x(record.span[2])];
    byId("cursor").style.cssText = `left: ${left}px; width: ${right - left}px; top: ${lane.top + 2}px; height: ${lane.height - 4}px`;
  }
}
