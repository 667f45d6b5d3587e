// Package slacksim is a strict Slack on loopback. It speaks Socket Mode and the
// Web API to an unmodified client, for tests and for the playground. It was built
// from Slack's documentation and from field reports, not from the live service;
// where those leave room, it takes the harsher reading.
//
// # A story
//
//	sim, err := slacksim.Start(slacksim.Options{})
//	defer sim.Close()
//	// Run the app with sim.APIURL(), slacksim.BotToken and slacksim.AppToken.
//	err = sim.WaitConnected(ctx)
//
//	ana := sim.Admin
//	err = ana.Command(ctx, sim.General, "assign a site for my bakery")
//	err = ana.Click(ctx, "Edit") // waits for the button to appear
//	problems, err := ana.Submit(ctx, slacksim.Fill("Budget", "3"))
//	question, err := ana.WaitFor(ctx, "Which colour?")
//	ana.Reply(question, "Green")
//	fmt.Print(slacksim.Transcript(question.Thread()))
//	fmt.Print(sim.Faults()) // none, for a correct app
//
// # Parts
//
// A [Person] has hands ([Person.Command], [Person.Say], [Person.Click],
// [Person.Submit]) and eyes ([Person.WaitFor], [Person.Told], [Person.Modal],
// [Person.Home]). What they see comes as snapshots: a [Message] or [View] never
// changes, and prints as plain text with [Buttons] in brackets. [Sim.Wait] waits
// for anything else.
//
// The app is refused what Slack would refuse. What a correct app never does, such
// as sending invalid blocks or pinging a whole channel, is also kept in [Sim.Faults].
// Trouble is made with [Sim.FailNext], [Sim.Intercept], [Sim.DropSockets],
// [Sim.SetOffline], [Sim.HoldEvents] and [Sim.SetRateLimits], among others.
//
// Only the methods and blocks that Deskforce has a use for are simulated; the rest
// are refused by name. Everything is safe for concurrent use: one lock guards the
// workspace, and every change wakes the waiters.
package slacksim
