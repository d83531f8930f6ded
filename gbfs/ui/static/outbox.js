// Messages to Python, one at a time. Streamlit batches those of one moment and then reruns only
// one of their fragments, which would lose the rest.

const GAP_MS = 10;

let free = Promise.resolve();

export function post(send) {
  free = free.then(send).then(() => new Promise((done) => setTimeout(done, GAP_MS)));
}
