// The consensus of callers, and known motifs.

function drawConsensus(parent, summary) {
  const {rows, sets} = summary.consensus;
  const element = section(parent, "Shared, unique and background regions");
  const nameOf = (row) => `${row.width} bp, shared ≥ ${row.shared}, unique ≤ ${row.unique}, ${row.features}`;
  const cell = (row) => ({Width: row.width, Shared: row.shared, Unique: row.unique, Features: row.features});
  if (rows.length) {
    const points = (values) => rows.flatMap((row) => row.contrasts.flatMap((one) => values(one).map((x) => (
      {x, y: nameOf(row), c: one.contrast, tip: `${one.contrast}\n${nameOf(row)}\naccuracy ${shown(x)}`}))));
    chart(element, "Accuracy", "By cross-validation: each fold, and their mean.", {
      width: 460, height: 26 * rows.length, x: linear("Accuracy"), y: bands(rows.map(nameOf)), colour: groups(rows[0].contrasts.map((one) => one.contrast)),
      layers: [guide({x: 0.5}), dots(points((one) => one.folds), {size: 16, fillOpacity: 0.3}), dots(points((one) => [one.cross_validated]), {size: 110, stroke: "white"})],
    });
    table(element, "The consensus table", rows.flatMap((row) => row.contrasts.map((one) => ({...cell(row), Contrast: one.contrast, "Hold-out": one.holdout, "Cross-validated": one.cross_validated}))));
    table(element, "Differences between contrasts", rows.flatMap((row) => row.comparisons.map((one) => (
      {...cell(row), First: one.first, Second: one.second, Difference: one.difference, From: one.low, To: one.high, U: one.u, p: one.p}))));
  }
  const callers = summary.study.inputs.map((input) => input.name);
  const called = sets.filter((set) => set.caller_shares.length);
  if (called.length) {
    heatMap(element, "Callers", "The share of each set that a caller supports.", callers, called.map((set) => set.name),
      called.flatMap((set) => set.caller_shares.map((c, at) => ({x: callers[at], y: set.name, c, tip: `${callers[at]}: ${shown(c)} of ${set.name}`}))), gradient("Share", "blues", [0, 1]));
  }
  table(element, "Region sets", sets.map((set) => ({Set: set.name, Regions: set.regions})));
  if (summary.balances.length) {
    chooser(element, "Contrast", summary.balances.map((one) => one.contrast), 0, (inner, index) => drawBalance(inner, summary.balances[index]));
  }
}

// Outlines in a box of 100 by 100, with the conventional colours.
const LETTERS = [
  ["A", "#109648", "M0,100L39,0L61,0L100,100L79,100L70,76L30,76L21,100ZM36,59L64,59L50,20Z"],
  ["C", "#255c99", "M98,24C88,7 72,0 53,0C20,0 0,21 0,50C0,79 20,100 53,100C72,100 88,93 98,76L80,66C74,77 65,82 53,82C33,82 21,69 21,50C21,31 33,18 53,18C65,18 74,23 80,34Z"],
  ["G", "#f7b32b", "M98,22C88,7 72,0 53,0C20,0 0,21 0,50C0,79 20,100 53,100C73,100 88,94 100,83L100,45L52,45L52,61L80,61L80,75C73,80 64,82 53,82C33,82 21,69 21,50C21,31 33,18 53,18C65,18 74,23 80,33Z"],
  ["T", "#d62839", "M0,0L100,0L100,18L61,18L61,100L39,100L39,18L0,18Z"],
];

function logo(parent, family) {
  const [STEP, HEIGHT] = [17, 70];
  const positions = Array.from({length: family.logo.length / 4}, (_, at) => at + 1);
  const rows = positions.flatMap((x) => {
    const shares = family.logo.slice(4 * x - 4, 4 * x);
    const bits = 2 + shares.reduce((sum, one) => sum + (one > 0 ? one * Math.log2(one) : 0), 0);
    let y = 0;
    return shares.map((one, base) => [one, ...LETTERS[base]]).sort((a, b) => a[0] - b[0]).map(([one, letter, fill, path]) => (
      {x, y: (y += one * bits), fill, path, tall: (one * bits * HEIGHT) / 200, tip: `Position ${x}: ${Math.round(100 * one)}% ${letter}`})).filter((row) => row.tall > 0.002);
  });
  const others = family.factors.slice(1, 4).join(", ") + (family.factors.length > 4 ? ` and ${family.factors.length - 4} more` : "");
  const held = family.signature_motifs.map((one) => one.motif).join(", ");
  chart(parent, family.factors[0], `${others && `Like ${others}. `}${held && `Its sites hold ${held}.`}`, {
    width: STEP * positions.length, height: HEIGHT, x: bands(positions, {labelFontSize: 9}, 0), y: {...linear("bits", {domain: [0, 2]}), axis: {tickCount: 2}},
    layers: [{type: "path", rows, style: {x: {signal: "scale('x', datum.x)"}, path: {field: "path"}, fill: {field: "fill"}, scaleX: (STEP - 1) / 100, scaleY: {field: "tall"}}}],
  });
}

function drawEnrichment(parent, {families, motifs}) {
  const element = section(parent, "Known motifs");
  const row = add(element, "div", "", "row");
  for (const family of families.slice(0, 12)) logo(row, family);
  const leading = motifs.slice(0, 200);
  table(element, leading.length < motifs.length ? `The ${leading.length} most enriched` : "All motifs", leading.map((one) => ({
    Id: one.id, Factor: one.name, Consensus: one.consensus, Positives: one.true_positives, Controls: one.false_positives, Ratio: one.ratio,
    "log10 E": one.log_e / Math.LN10, "log10 q": one.log_q / Math.LN10,
  })));
}
