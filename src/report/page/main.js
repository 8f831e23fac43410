// Lays out whatever the summary holds.

function drawReport(parent, summary) {
  const {contrasts} = summary;
  if (summary.atlas) drawAtlas(parent, summary);
  if (summary.consensus) {
    drawConsensus(parent, summary);
  } else if (contrasts.length) {
    if (contrasts.length > 1 && !summary.atlas) drawAcrossInputs(parent, summary);
    const element = section(parent, contrasts.length > 1 ? "In detail" : "Results");
    const first = summary.atlas?.pooled ? contrasts.length - 1 : 0;
    chooser(element, "Set", contrasts.map((one) => one.name), first, (inner, index) => drawContrast(inner, contrasts[index], summary));
  }
  if (summary.enrichment) drawEnrichment(parent, summary.enrichment);
  if (!contrasts.length && !summary.consensus) drawBalance(parent, summary.balances[0]);
  table(parent, "Skipped", summary.skipped.map((one) => ({Set: one.name, Reason: one.reason})));
  table(parent, "Notes on the input", summary.notes.map((note) => ({Count: note.count, Note: note.text})));
}

drawReport(document.getElementById("results"), JSON.parse(document.getElementById("summary").textContent));
drawing.then(() => (document.body.dataset.drawn = Math.round(performance.now())));
