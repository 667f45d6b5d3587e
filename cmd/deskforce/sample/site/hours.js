const opens = 7;
const closes = [13, 0, 15, 15, 15, 15, 13]; // by day, from Sunday; 0 is closed

const now = new Date();
const until = closes[now.getDay()];
const isOpen = now.getHours() >= opens && now.getHours() < until;

const sign = document.getElementById("sign");
sign.textContent = isOpen ? `Open now, until ${until - 12} pm` : "Closed now. The dough is resting.";
sign.classList.toggle("open", isOpen);
