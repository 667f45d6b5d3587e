// Brings a page to the state in which a visitor would see it. Scrolling through it loads lazy images and
// sets off whatever is revealed on the way.
async (maxHeight) => {
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const frame = () => Promise.race([new Promise(requestAnimationFrame), pause(200)]);
  const scroll = async (top) => {
    scrollTo({ top, behavior: "instant" });
    await frame();
    await frame();
  };
  if (document.readyState !== "complete") await new Promise((resume) => addEventListener("load", resume));
  for (const image of document.images) image.loading = "eager";
  await pause(200);
  const step = Math.max(innerHeight * 0.7, 200);
  for (let top = step; top < Math.min(document.documentElement.scrollHeight, maxHeight); top += step) await scroll(top);
  await scroll(0);
  const images = [...document.images].map((image) => image.decode());
  await Promise.race([Promise.allSettled([document.fonts.ready, ...images]), pause(2000)]);
  for (const animation of document.getAnimations()) {
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
  }
}
