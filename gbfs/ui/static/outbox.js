// Messages to Python, one at a time. Streamlit batches those of one moment and then reruns only
// one of their fragments, which would lose the rest. So they also give way to its own widgets.

const GAP_MS = 10;
const QUIET_MS = { pointerdown: 300, click: 50, keydown: 50 };

let free = Promise.resolve();
let quietUntil = 0;
let mustGiveWay = false; // once at least, since rendering a click may outlast the quiet

for (const [event, quiet] of Object.entries(QUIET_MS)) {
  const giveWay = ({ target }) => {
    if (!target.closest?.(".gbfs-knobs")) [quietUntil, mustGiveWay] = [performance.now() + quiet, true];
  };
  document.addEventListener(event, giveWay, true);
}

const gap = () => new Promise((done) => setTimeout(done, GAP_MS));

export function post(send) {
  free = free.then(async () => {
    while (mustGiveWay || performance.now() < quietUntil) {
      mustGiveWay = false;
      await gap();
    }
    send();
    await gap();
  });
}
