// Shows the figure behind the mark under the pointer, which the chart gives as the mark's label.

const hint = document.getElementById("hint");

document.addEventListener("pointermove", (event) => {
  const mark = event.target.closest?.(".role-mark > [aria-label]");
  hint.hidden = !mark;
  if (mark) {
    hint.textContent = mark.getAttribute("aria-label");
    hint.style.left = `${Math.min(event.clientX + 12, innerWidth - hint.offsetWidth - 20)}px`;
    hint.style.top = `${event.clientY + 16}px`;
  }
});
