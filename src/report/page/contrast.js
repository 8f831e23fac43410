// The results of one contrast.

const MEASURES = {gc: "GC content", cpg: "CpG frequency", length: "Length", repeat: "Repeat share"};

function entryName(performance, study) {
  if (performance.baseline) return `${MEASURES[performance.features]} alone`;
  const ranker = performance.ranker && study.rankers.length > 1 ? ` (${performance.ranker})` : "";
  return `${performance.features}${ranker}${study.learners.length > 1 ? `, ${performance.learner}` : ""}`;
}

function sizeChart(parent, title, caption, curves, axis, size) {
  const rows = curves.flatMap(([c, values]) => values.map((y, at) => ({x: at + 1, y, c, tip: `${c}, ${at + 1} motifs: ${shown(y)}`})));
  chart(parent, title, caption, {
    width: 330, x: linear("Motifs", {zero: true, nice: false}), y: linear(axis), colour: groups(curves.map(([name]) => name)),
    layers: [...(size ? [guide({x: size})] : []), ...lines(rows)],
  });
}

function tradeoffCharts(parent, {false_positive_rates: fpr, true_positive_rates: tpr, precisions}) {
  const roc = [{x: 0, y: 0}, ...fpr.map((x, at) => ({x, y: tpr[at], tip: `Sensitivity ${shown(tpr[at])} at a false positive rate of ${shown(x)}`}))];
  chart(parent, "ROC curve", "The mean over test parts.", {
    width: 240, x: share("False positive rate"), y: share("Sensitivity"), layers: [guide({x: 0, y: 0, x2: 1, y2: 1}), ...lines(roc)],
  });
  const pr = tpr.map((x, at) => ({x, y: precisions[at], tip: `Precision ${shown(precisions[at])} at a recall of ${shown(x)}`}));
  chart(parent, "Precision and recall", "The dashes mark chance.", {
    width: 240, x: share("Recall"), y: share("Precision"), layers: [guide({y: precisions.at(-1)}), ...lines(pr)],
  });
}

function motifBars(parent, title, caption, rows, y, colour) {
  chart(parent, title, caption, {
    width: Math.max(220, 13 * rows.length), height: 130, x: bands(rows.map((row) => row.x), {...UPRIGHT, labelFontSize: 10}), y, colour,
    layers: [{type: "rect", rows: rows.map((row) => ({...row, y2: 0}))}],
  });
}

function drawMotifs(parent, motifs) {
  const leading = motifs.slice(0, 75);
  const which = leading.length < motifs.length ? `The first ${leading.length} of ${motifs.length} motifs` : "The motifs";
  const tip = (motif) => `${motif.motif}\n${shown(2 ** motif.log2_enrichment)} times as frequent\nchosen in ${Math.round(100 * motif.stability)}% of the runs`;
  const row = add(parent, "div", "", "row");
  motifBars(row, "Enrichment", `${which}, in ranked order: mean frequency in positives over that in controls.`,
    leading.map((motif) => ({x: motif.motif, y: motif.log2_enrichment, c: motif.log2_enrichment > 0 ? "enriched" : "depleted", tip: tip(motif)})),
    linear("log2 enrichment"), groups(["depleted", "enriched"]));
  motifBars(row, "Stability", "The share of runs whose own signature holds the motif.",
    leading.map((motif) => ({x: motif.motif, y: motif.stability, tip: tip(motif)})), share("Stability"));
  table(parent, "The signature", motifs.map((motif, at) => ({
    Rank: at + 1, Motif: motif.motif, "log2 enrichment": motif.log2_enrichment, "AUROC alone": motif.auroc, Stability: motif.stability, Weight: motif.weight,
  })));
}

function drawBalance(parent, balance) {
  add(parent, "h3", "How well the controls match");
  const row = add(parent, "div", "", "row");
  for (const histogram of balance.histograms.filter((one) => one.bin_width > 0)) {
    const rows = ["positives", "controls"].flatMap((c) => histogram[c].map((y, bin) => {
      const x = histogram.low + (bin + 0.5) * histogram.bin_width;
      return {x, y, c, tip: `${(100 * y).toFixed(1)}% of the ${c} near ${x.toPrecision(3)}`};
    }));
    chart(row, MEASURES[histogram.measure], "Up to 2,000 of each class.", {
      width: 250, height: 130, x: linear(MEASURES[histogram.measure], {nice: false}), y: linear("Share of records", {zero: true}),
      colour: {...groups(["positives", "controls"]), legend: {orient: "top"}},
      layers: lines(rows).map((layer, at) => (at ? layer : {...layer, style: {...layer.style, interpolate: "step"}})),
    });
  }
}

function drawComparison(parent, contrast, study) {
  const name = (performance) => entryName(performance, study);
  const entries = contrast.performances.map((performance) => ({name: name(performance), performance, c: performance.baseline ? "baseline" : performance.learner}));
  const compared = contrast.performances.filter((performance) => !performance.baseline);
  const names = compared.map(name);
  const keys = Object.keys(METRICS);
  chooser(parent, "Metric", Object.values(METRICS), study.protocol === "PROTOCOL_PUBLISHED" ? keys.indexOf("gm") : 0, (element, index) => {
    const metric = keys[index];
    const row = add(element, "div", "", "row");
    intervalChart(row, "Comparison", entries, metric, {...groups(distinct(entries.map((entry) => entry.c))), hidden: true});
    const cell = (first, second, a) => ({y: names[first], x: names[second], c: a, tip: `A = ${shown(a)}\n${names[first]}\nover ${names[second]}`});
    heatMap(row, "Vargha and Delaney's A", "The chance that a run of the row beats a run of the column.", names, names,
      contrast.comparisons.flatMap(({first, second, a}) => [cell(first, second, a[metric]), cell(second, first, 1 - a[metric])]), gradient("A", "redblue", [0, 1]));
    const swept = compared.filter((performance) => performance.curve.length);
    if (swept.length) {
      sizeChart(row, "Rankers", "Test means on the same splits.", swept.map((one) => [one.ranker, one.curve.map((point) => point[metric])]), METRICS[metric]);
    }
  });
  const row = add(parent, "div", "", "row");
  for (const learner of study.learners) {
    const tuned = compared.filter((performance) => performance.learner === learner && performance.grid.length);
    const rows = tuned.flatMap((one) => one.grid.map((point) => ({x: point.setting, y: point.mean.gm, c: name(one), tip: `${name(one)}, ${point.setting}\nGM ${shown(point.mean.gm)}, best in ${point.wins} runs`})));
    if (!rows.length) continue;
    chart(row, `The grid of ${learner}`, study.protocol === "PROTOCOL_PUBLISHED" ? "On the test parts." : "Inside the training parts.", {
      height: 180, x: linear(learner === "knn" ? "Neighbours" : "Trees"), y: linear("GM"), colour: groups(tuned.map(name)), layers: [lines(rows)[0], dots(rows, {size: 30})],
    });
  }
}

function drawContrast(parent, contrast, summary) {
  const {signature, performances} = contrast;
  if (summary.contrasts.length > 1) {
    const finding = add(parent, "div", "", "finding");
    for (const sentence of contrast.finding) add(finding, "p", sentence);
  }
  if (contrast.comparisons.length) drawComparison(parent, contrast, summary.study);
  const row = add(parent, "div", "", "row");
  if (signature) {
    const curves = ["auroc", "auprc", "mcc", "gm", "ppv"].map((key) => [METRICS[key], signature.curve.map((point) => point[key])]);
    sizeChart(row, "Performance by size", signature.found ? "The dashes mark the signature." : "No size beats chance.", curves, "Test mean", signature.found && performances[0].size);
  }
  if (contrast.tradeoff) tradeoffCharts(row, contrast.tradeoff);
  if (signature?.found) drawMotifs(parent, signature.motifs);
  if (contrast.importance.length) {
    motifBars(parent, "Importance", "The out-of-bag accuracy lost when a motif is permuted.",
      contrast.importance.slice(0, 40).map(({motif, score}) => ({x: motif, y: score, tip: `${motif}: ${shown(score)}`})), linear("Accuracy lost"));
  }
  table(parent, "Performance", performances.map((one) => ({
    Features: one.baseline ? entryName(one, summary.study) : one.features, Ranker: one.ranker, Learner: one.learner, Size: one.size,
    "Tested on": one.independent ? "independent set" : "held-out parts", ...metricCells(one.mean), "AUROC from": one.low?.auroc, "AUROC to": one.high?.auroc,
  })));
  const balance = summary.balances.find((one) => one.contrast === contrast.name);
  if (balance) drawBalance(parent, balance);
}

// One feature set a group, one input a row.
function drawAcrossInputs(parent, summary) {
  const element = section(parent, "Across the inputs");
  const row = add(element, "div", "", "row");
  for (const learner of summary.study.learners) {
    const rows = summary.contrasts.flatMap((contrast) => contrast.performances.filter((one) => !one.baseline && one.learner === learner).map((one) => {
      const c = entryName(one, summary.study);
      return {y: contrast.name, x: one.mean.gm, c, tip: `${contrast.name}, ${c}\nGM ${shown(one.mean.gm)}`};
    }));
    chart(row, `GM of ${learner}`, "Test means.", {
      width: 240, height: 22 * summary.contrasts.length, x: linear("GM"), y: bands(distinct(rows.map((one) => one.y)), {grid: true}),
      colour: groups(distinct(rows.map((one) => one.c))), layers: [dots(rows)],
    });
  }
}
