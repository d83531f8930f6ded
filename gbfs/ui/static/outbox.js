// Messages to Python, one at a time. Streamlit batches those of one moment and then reruns only
// one of their fragments, which would lose the rest. So they also give way to its own widgets.

const GAP_MS = 10;
const QUIET_MS = { pointerdown: 300, click: 50, keydown: 50 };

let free = Promise.resolve();
let quietUntil = 0;

for (const [event, quiet] of Object.entries(QUIET_MS)) {
  const giveWay = ({ target }) => target.closest?.(".gbfs-knobs") || (quietUntil = performance.now() + quiet);
  document.addEventListener(event, giveWay, true);
}

const gap = () => new Promise((done) => setTimeout(done, GAP_MS));

export function post(send) {
  free = free.then(async () => {
    while (performance.now() < quietUntil) {
      await gap();
      // If a click's rendering outlasted the quiet, its own message is still to be sent.
      if (performance.now() >= quietUntil) await gap();
    }
    send();
    await gap();
  });
}
