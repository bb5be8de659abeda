// One record in full: its findings, then its sections.

function sectionLine({ label, unit, metric, value }) {
  const line = html("div", { class: "line" }, html("span", { class: "label", title: metric }, label));
  if (unit === "%") {
    const share = Math.max(0, Math.min(100, value));
    line.append(html("div", { class: "bar" }, html("div", { style: `width: ${share}%` })));
  }
  line.append(html("span", { class: "value" }, typeof value === "string" ? value : quantity(value, unit)));
  return line;
}

function sectionCard({ title, rows }, record) {
  const plot = title === "Roofline" ? rooflinePlot(record.roofline) : [];
  return html("div", { class: "card" }, html("h3", {}, title), ...plot, ...rows.map(sectionLine));
}

function findingsCard(findings) {
  const entries = findings.flatMap(({ id, message, advice }) => [
    html("dt", {}, id),
    html("dd", {}, html("p", {}, message), html("p", { class: "faint" }, ...withCode(advice))),
  ]);
  return html("dl", { class: "card findings" }, ...entries);
}

function showDetails(record, note) {
  const captions = record.captions.map((line) => html("p", {}, pooled(line)));
  const findings = findingsOf(record);
  byId("details").replaceChildren(
    html("h2", {}, record.fullName, " ", html("small", {}, note)),
    html("div", { class: "captions faint" }, ...captions),
    ...(record.status ? [html("p", { class: "notice" }, record.status)] : []),
    ...(findings.length > 0 ? [findingsCard(findings)] : []),
    ...sourceCards(record),
    html("div", { class: "sections" }, ...sectionsOf(record).map((section) => sectionCard(section, record))),
  );
}
