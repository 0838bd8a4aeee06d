// Corrections: how they are written, and a preview of what they will do once `clinseq correct` applies them.

const CONTEXT = 30;
const NO_POINT = { date: null, earliest: null, latest: null, basis: "unknown", evidence: null, confidence: null };
const NO_DATES = { start: NO_POINT, stop: { ...NO_POINT, status: "unknown" }, start_words: "undated", stop_words: "" };

function quotes(spans, type) {
  return spans.map(({ note, start, end }) => ({
    note,
    start,
    end,
    text: noteText(note, start, end),
    before: noteText(note, start - CONTEXT, start),
    after: noteText(note, end, end + CONTEXT),
    type,
  }));
}

const quotesOf = (event) => quotes(event.mentions, event.type);
const asMention = (quote) => ({ ...quote, id: spanKey(quote) });

function eventHolding(events, span) {
  const key = spanKey(span);
  return events.find((event) => event.mentions.some((mention) => spanKey(mention) === key));
}

function newEvent(mentions, id) {
  const [{ text, type }] = mentions;
  const lists = { broader: [], codes: [], conflicts: [], possibly_same: [], claims: {} };
  const kind = { label: text, concept: text, type, modality: "actual", confidence: 1 };
  return { id, ...kind, rank: 0, ...lists, ...NO_DATES, mentions: mentions.map(asMention) };
}

function withDates(event, { start, stop }) {
  const point = (date) => ({ ...NO_POINT, ...(/^\d/.test(date) && { date, basis: "stated" }), confidence: 1 });
  const dated = { ...event };
  if (start) {
    dated.start = point(start);
    dated.start_words = dated.start.date ? dateWords(start) : "undated";
    dated.conflicts = event.conflicts.filter((conflict) => conflict.about !== "date");
  }
  if (stop) {
    dated.stop = { ...point(stop), status: /^\d/.test(stop) ? "ended" : stop };
    dated.stop_words = dated.stop.date ? `ended ${dateWords(stop)}` : stop.replace("unknown", "");
  }
  return dated;
}

/** The events without the mentions that `goes` picks. One that loses them all is gone. */
function without(events, goes) {
  return events.flatMap((event) => {
    const mentions = event.mentions.filter((mention) => !goes(mention));
    if (mentions.length === event.mentions.length) return event;
    return mentions.length ? { ...event, mentions, conflicts: [] } : [];
  });
}

function among(spans) {
  const keys = new Set(spans.map(spanKey));
  return (span) => keys.has(spanKey(span));
}

const touched = (event) => ({ ...event, corrected: true, pending: true });
const swapped = (events, old, ...fresh) => events.flatMap((event) => (event === old ? fresh.map(touched) : event));

const PREVIEWS = {
  merge({ events, leftOff }, { mentions }) {
    const [kept, gone] = [mentions[0], mentions.at(-1)].map((quote) => eventHolding(events, quote));
    const { start, start_words } = kept.start.date || !gone.start.date ? kept : gone;
    const merged = { ...kept, start, start_words, mentions: [...kept.mentions, ...gone.mentions] };
    return {
      events: swapped(
        events.filter((event) => event !== gone),
        kept,
        merged,
      ),
      leftOff,
    };
  },
  split({ events, leftOff }, { mentions, rest }, id) {
    const whole = eventHolding(events, rest[0]);
    const stays = among(rest);
    // The two are known to differ, so neither is offered as the other's duplicate.
    const other = eventHolding(events, mentions[0]);
    if (other !== whole) {
      const parted = (event, from) => event.possibly_same.filter((same) => same.event !== from.id);
      const first = swapped(events, whole, { ...whole, possibly_same: parted(whole, other) });
      return { events: swapped(first, other, { ...other, possibly_same: parted(other, whole) }), leftOff };
    }
    const kept = { ...whole, mentions: whole.mentions.filter(stays), conflicts: [] };
    return { events: swapped(events, whole, kept, newEvent(mentions, id)), leftOff };
  },
  redate({ events, leftOff }, correction) {
    const event = eventHolding(events, correction.mentions[0]);
    return { events: swapped(events, event, withDates(event, correction)), leftOff };
  },
  reject({ events, leftOff }, { mentions }) {
    const rejected = mentions.map((quote) => ({ ...asMention(quote), reason: "rejected", cue: null }));
    return { events: without(events, among(mentions)), leftOff: [...leftOff, ...rejected] };
  },
  add({ events, leftOff }, correction, id) {
    const [quote] = correction.mentions;
    const known = eventHolding(events, quote);
    if (known) return { events: swapped(events, known, { ...known, modality: "actual" }), leftOff };
    const givesWay = (mention) => overlap(mention, quote);
    return {
      events: [...without(events, givesWay), touched(withDates(newEvent([quote], id), correction))],
      leftOff: leftOff.filter((mention) => !givesWay(mention)),
    };
  },
};

function previewed(record, correction, number) {
  const { events, leftOff } = PREVIEWS[correction.action](record, correction, `new-${number}`);
  const ids = new Set(events.map((event) => event.id));
  const alive = (event) => event.possibly_same.filter((same) => ids.has(same.event));
  return { events: events.map((event) => ({ ...event, possibly_same: alive(event) })), leftOff };
}

function saveCorrections(corrections) {
  const lines = corrections.map((correction) => `${JSON.stringify({ patient: DATA.patient, ...correction })}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  el("a", { href, download: `${DATA.patient}.corrections.jsonl` }).click();
}
