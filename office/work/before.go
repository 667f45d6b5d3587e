package work

// BrokenBefore is the verdict on a check whose every failure was there before the request. It buys no fix.
const BrokenBefore Verdict = "failed before"
