// What the cell types of an atlas share.

// Average-linkage clustering, for an order in which alike sets are neighbours.
function clustered({names, values}) {
  const likeness = names.map((_, a) => values.slice(a * names.length, (a + 1) * names.length));
  const members = new Map(names.map((name, at) => [at, [name]]));
  const chain = [];
  while (members.size > 1) {
    if (!chain.length) chain.push(members.keys().next().value);
    const last = chain.at(-1);
    let nearest = chain.at(-2);
    for (const other of members.keys()) {
      if (other !== last && (nearest === undefined || likeness[last][other] > likeness[last][nearest])) nearest = other;
    }
    if (nearest !== chain.at(-2)) {
      chain.push(nearest);
      continue;
    }
    chain.length -= 2;
    const [a, b] = [members.get(nearest), members.get(last)];
    for (const other of members.keys()) {
      likeness[nearest][other] = likeness[other][nearest] = (a.length * likeness[nearest][other] + b.length * likeness[last][other]) / (a.length + b.length);
    }
    members.set(nearest, [...a, ...b]).delete(last);
  }
  return [...members.values()].flat();
}

function similarityMap(parent, title, caption, jaccard) {
  const MOST = 200;
  const order = clustered(jaccard).slice(0, MOST);
  const kept = new Set(order);
  const cells = jaccard.names.flatMap((y, a) => jaccard.names.flatMap((x, b) => {
    const c = jaccard.values[a * jaccard.names.length + b];
    return a !== b && kept.has(x) && kept.has(y) ? [{x, y, c, tip: `${y}\n${x}\nJaccard ${shown(c)}`}] : [];
  }));
  const top = cells.reduce((most, cell) => Math.max(most, cell.c), 0.01);
  heatMap(parent, title, caption + (order.length < jaccard.names.length ? ` Only ${MOST} are drawn.` : ""), order, order, cells, gradient("Jaccard", "blues", [0, top]));
}

function drawAtlas(parent, summary) {
  const {atlas} = summary;
  const types = summary.contrasts.filter((contrast) => contrast.name !== atlas.pooled);
  const element = section(parent, "The atlas");
  const verdict = (contrast) => (contrast.signature.found ? "signature" : "no signature");
  const colour = groups(["signature", "no signature"]);
  const row = add(element, "div", "", "row");
  chart(row, "Size against PPV", "A point for each cell type.", {
    width: 340, x: linear("Motifs", {zero: true}), y: linear("PPV"), colour,
    layers: [dots(types.map((contrast) => {
      const {size, mean} = contrast.performances[0];
      return {x: size, y: mean.ppv, c: verdict(contrast), tip: `${contrast.name}\n${size} motifs, PPV ${shown(mean.ppv)}`};
    }), {fillOpacity: 0.75})],
  });
  const best = types.toSorted((a, b) => b.performances[0].mean.auroc - a.performances[0].mean.auroc);
  const entries = best.map((contrast) => ({name: contrast.name, performance: contrast.performances[0], c: verdict(contrast)}));
  chooser(add(row, "div"), "Metric", Object.values(METRICS), 0, (inner, index) => {
    intervalChart(inner, "Each cell type", entries, Object.keys(METRICS)[index], {...colour, hidden: true});
  });
  

  const pooled = atlas.frequencies.filter((one) => one.pooled_rank > 0);
  const frequent = (pooled.length ? pooled : atlas.frequencies).slice(0, 75);
  if (frequent.length) {
    motifBars(element, "Selection frequency", `The share of cell types that chose each of the ${frequent.length} most frequent motifs${pooled.length ? " of the pooled signature" : ""}.`,
      frequent.map((one) => ({x: one.motif, y: one.frequency, tip: `${one.motif}: ${one.cell_types} of ${types.length} cell types`})), share("Selection frequency"));
    const motifs = atlas.frequencies.filter((one) => one.cell_types > 0).slice(0, 400).map((one) => one.motif);
    const drawn = new Set(motifs);
    const cells = types.flatMap((contrast) => contrast.signature.motifs.filter(({motif}) => drawn.has(motif)).map(({motif, log2_enrichment: c}) => (
      {x: motif, y: contrast.name, c, tip: `${contrast.name}\n${motif}: ${shown(2 ** c)} times as frequent`})));
    if (cells.length) {
      const scale = {title: "log2 enrichment", scale: {type: "linear", domain: [-1, 0, 1], range: [COLOURS[0], "#dcdcdc", COLOURS[1]], clamp: true}};
      heatMap(element, "Motifs by cell type", "A cell is filled where the motif is in the signature. The most frequent motifs come first.", motifs, clustered(atlas.signatures), cells, scale);
    }
  }
  const pair = add(element, "div", "", "row");
  similarityMap(pair, "Similarity of signatures", "The Jaccard index of their motifs.", atlas.signatures);
  similarityMap(pair, "Similarity of inputs", "The Jaccard index of their records, by overlap.", atlas.inputs);
  table(element, "Cell types", summary.contrasts.map((contrast) => ({
    "Cell type": contrast.name, Positives: contrast.positives, Result: verdict(contrast), Motifs: contrast.signature.motifs.length, ...metricCells(contrast.performances[0].mean),
    "Best baseline AUROC": Math.max(...contrast.performances.filter((one) => one.baseline).map((one) => one.mean.auroc)),
  })));
  table(element, "Motifs", atlas.frequencies.map((one) => ({Motif: one.motif, "Cell types": one.cell_types, Frequency: one.frequency, "Rank in the pooled signature": one.pooled_rank || null})));
}
