package view

import (
	"strings"

	"deskforce/office/work"
)

const adminsNamed = 3

// WhomToAsk ends a refusal with those who could help, or is empty. The result is
// mrkdwn if that is what name returns.
func WhomToAsk(refusal *work.Refusal, client work.Person, admins []work.Person, name func(work.Person) string) string {
	var whom, names []string
	if client.ID != "" {
		whom = append(whom, name(client))
	}
	for _, admin := range admins {
		if admin.ID != client.ID && len(names) < adminsNamed {
			names = append(names, name(admin))
		}
	}
	if len(names) > 0 {
		whom = append(whom, "an admin: "+strings.Join(names, ", "))
	} else if refusal.AskAdmin && len(whom) == 0 {
		whom = append(whom, "one of the workspace's admins")
	}
	if len(whom) == 0 {
		return ""
	}
	return "Ask " + strings.Join(whom, ", or ") + "."
}

// Unsent asks another client whether their reply was meant for the team.
func Unsent(id work.RequestID, reply string) Message {
	const text = "This is someone else's request, so the team has not been given your reply. Next time, start with @Deskforce or an employee's name."
	return Prompt(text, Primary("Send to team", SendToTeam, Ref{Request: id, Name: reply}))
}

// AssignOffer leads to the form for a request, from where no form can be opened.
func AssignOffer(project string) Message {
	const text = "Tell me what you would like done, or use the form."
	return Prompt(text, Primary("Assign", Assign, Ref{Name: project}))
}

// HandbookOffer asks whether a message that reads as `handbook set` was meant so.
func HandbookOffer(message Ref) Message {
	return Prompt("Is that a new text for the handbook, in place of the present one, or work for the team? Nothing has changed yet.",
		Button("Replace handbook", DraftHandbook, message), Button("Send as a request", AssignMessage, message))
}

// Taken says, in mrkdwn, where the board is of a request that was made in a channel.
func Taken(r *work.Request, channel string) string {
	if r.Room.ID != channel {
		return "Taken. Deskforce cannot post here, so the board is in your DM with it."
	}
	return "Taken. The request has a board of its own, outside this thread."
}
