// Draws a view of the DAG: `span` blocks from `left` on, at `time`, with any `chosen` block's cones lit.

const INK = "#1c2430", GREY = "#6b7480", TIP = "#e69f00", CONFLICT = "#d55e00";
const PAST = "#0072b2", FUTURE = "#009e73";
const MARGIN = 18, AXIS = 24, FADED = 0.16;

function sharpContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function strokeLines(pen, lines, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  for (const [x, y, toX, toY] of lines) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(toX, toY);
    pen.stroke();
  }
  pen.setLineDash([]);
}

function strokeRing(pen, x, y, radius, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

// Shapes and marks repeat what the colours say.
function drawBlock(pen, x, y, radius, fills, { fate = "undecided", tip = false, attacker = false }) {
  if (tip) strokeRing(pen, x, y, radius * 1.55, TIP, radius * 0.4);
  pen.beginPath();
  if (fate === "genesis") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else if (!attacker) pen.arc(x, y, radius, 0, 2 * Math.PI);
  else for (const [right, down] of [[0, -1.4], [1.25, 0.85], [-1.25, 0.85]]) pen.lineTo(x + right * radius, y + down * radius);
  pen.closePath();
  Object.assign(pen, { fillStyle: fills[fate], strokeStyle: INK, lineWidth: radius / 7 });
  pen.fill();
  pen.stroke();
  const arm = radius / 2;
  if (fate === "disputed") strokeLines(pen, [[x - arm * 1.2, y, x + arm * 1.2, y]], "white", radius / 3);
  if (fate === "rejected") {
    strokeLines(pen, [[x - arm, y - arm, x + arm, y + arm], [x - arm, y + arm, x + arm, y - arm]], INK, radius / 4);
  }
}

class Drawing {
  constructor(canvas, blocks, view) {
    Object.assign(this, { canvas, blocks, view });
  }

  get pitch() {
    return (this.canvas.clientWidth - 2 * MARGIN) / Math.max(this.view.span - 1, 1);
  }

  get radius() {
    return Math.min(Math.max(2.7 * Math.sqrt(this.pitch), 1.3), 7);
  }

  point(block) {
    const height = this.canvas.clientHeight - AXIS - 2 * MARGIN;
    const y = MARGIN + (this.blocks.lane[block] / (this.blocks.lanes - 1)) * height;
    return [MARGIN + (block - this.view.left) * this.pitch, y];
  }

  visible() {
    const { left, span, time } = this.view;
    const spare = Math.ceil(MARGIN / this.pitch);
    const first = Math.max(Math.floor(left) - spare, 0);
    const length = Math.min(Math.ceil(left + span) + spare, this.blocks.count) - first;
    return Array.from({ length }, (_, step) => first + step).filter((block) => this.blocks.exists(block, time));
  }

  blockAt(x, y) {
    const distance = (block) => Math.hypot(this.point(block)[0] - x, this.point(block)[1] - y);
    const near = this.visible().filter((block) => distance(block) <= this.radius + 5);
    return near.sort((one, other) => distance(one) - distance(other))[0] ?? null;
  }

  draw() {
    const { blocks, view: { time, chosen, past, future } } = this;
    const pen = sharpContext(this.canvas), shown = this.visible();
    this.drawAxis(pen, shown);
    this.drawEdges(pen, shown);
    for (const block of shown) {
      const lit = chosen === null || block === chosen || past.has(block) || future.has(block);
      const look = { fate: blocks.fateAt(block, time), tip: blocks.isTip(block, time), attacker: !blocks.honest[block] };
      pen.globalAlpha = lit ? 1 : FADED;
      drawBlock(pen, ...this.point(block), this.radius, blocks.fills, look);
    }
    pen.globalAlpha = 1;
    if (shown.includes(chosen)) strokeRing(pen, ...this.point(chosen), this.radius + 7, INK, 2.5);
  }

  // Those from a block in view to its parents, and to its approvers beyond the view.
  drawEdges(pen, shown) {
    const { blocks, view: { time, chosen, past, future } } = this;
    const plain = [], behind = [], ahead = [], conflicts = [];
    const add = (block, parent) => {
      const inPast = past.has(block) || block === chosen, inFuture = future.has(parent) || parent === chosen;
      (inPast ? behind : inFuture ? ahead : plain).push([...this.point(block), ...this.point(parent)]);
    };
    for (const block of shown) {
      for (const parent of blocks.approves[block]) add(block, parent);
      for (const later of blocks.approvers[block]) if (later > shown.at(-1) && blocks.exists(later, time)) add(later, block);
      const rival = blocks.rival.get(block);
      if (rival < block && blocks.exists(rival, time)) conflicts.push([...this.point(block), ...this.point(rival)]);
    }
    const width = this.radius / 7;
    pen.globalAlpha = chosen === null ? 0.45 : FADED;
    strokeLines(pen, plain, GREY, width);
    pen.globalAlpha = 0.7;
    strokeLines(pen, behind, PAST, width * 1.3);
    strokeLines(pen, ahead, FUTURE, width * 1.3);
    pen.globalAlpha = chosen === null ? 1 : 0.5;
    strokeLines(pen, conflicts, CONFLICT, width * 2.5, [4, 3]);
  }

  // Blocks stand at even steps, so the ticks give the times of issue of some of them.
  drawAxis(pen, shown) {
    const every = Math.ceil(130 / this.pitch), width = this.canvas.clientWidth, y = this.canvas.clientHeight - AXIS;
    Object.assign(pen, { fillStyle: GREY, font: "11px Helvetica, Arial, sans-serif", textAlign: "center" });
    for (const block of shown.filter((block) => block % every === 0)) {
      const [x] = this.point(block);
      if (x < MARGIN || x > width - MARGIN) continue;
      strokeLines(pen, [[x, y, x, y + 5]], GREY, 1);
      pen.fillText(`${this.blocks.issued_s[block].toFixed(2)} s`, x, y + 17);
    }
  }
}
