package work

// A RoundKind says what a round is for.
type RoundKind string

// The kinds of round. Their values appear in the header of each model call.
const (
	PlanRound     RoundKind = "plan"
	WorkRound     RoundKind = "work"
	MeetingRound  RoundKind = "meeting"
	FollowUpRound RoundKind = "follow-up"
	ReviewRound   RoundKind = "review"
	FixRound      RoundKind = "fix"
	ChangesRound  RoundKind = "changes"
	AnswerRound   RoundKind = "answer" // a manager's, which is one call within the asker's round
	SearchRound   RoundKind = "search" // a search of the web, likewise
	ChatRound     RoundKind = "chat"   // an answer in a conversation
	ChecksRound   RoundKind = "checks"
	ReportRound   RoundKind = "report"
)

// Traits are a set of things that a kind of round may do, or is given.
type Traits uint

// The traits.
const (
	Plans        Traits = 1 << iota // it may propose a plan, and is given every remark
	Writes                          // it may change its draft with the file tools
	Lands                           // its draft is committed when it finishes; any other's is thrown away
	HandsOff                        // it may hand work to others
	Speaks                          // it is one reply in plain text, with no tools or images
	SeesFindings                    // it is shown what the fit check finds
	Reviews                         // it is shown the previews, and its checklist is the pass's
	Oversees                        // it is also given the remarks for those whose work it covers
	Optional                        // it is dropped if the budget cannot begin it
	Chats                           // its text is posted as it stands, and its draft is its chat's scratch files
)

// A KindRow is all that differs between kinds of round, but for when they start
// ([Request.Advance]) and what comes of them ([Request.Finish]).
type KindRow struct {
	Traits Traits
	Prompt string // the file that says what to do now; none for a round of the office's own, which calls no model
	Status Status // on the board, while it runs

	Title       string // of the round; if empty, it is the task's
	TitlePrefix string // before the task's title
}

var kinds = map[RoundKind]KindRow{
	PlanRound:     {Traits: Plans, Prompt: "plan.md", Status: StatusPlanning, Title: "The plan"},
	WorkRound:     {Traits: Writes | Lands | HandsOff, Prompt: "work.md", Status: StatusWorking},
	ChangesRound:  {Traits: Writes | Lands | HandsOff | Oversees, Prompt: "work.md", Status: StatusWorking},
	FollowUpRound: {Traits: Writes | Lands | HandsOff | SeesFindings | Oversees | Optional, Prompt: "follow-up.md", Status: StatusFollowingUp, TitlePrefix: "Follow-up on "},
	ReviewRound:   {Traits: Writes | Lands | SeesFindings | Oversees | Reviews, Prompt: "review.md", Status: StatusWorking},
	FixRound:      {Traits: Writes | Lands | SeesFindings | Oversees, Prompt: "fix.md", Status: StatusWorking},
	MeetingRound:  {Traits: Speaks, Prompt: "meeting.md", Status: StatusMeeting, TitlePrefix: "Meeting on "},
	AnswerRound:   {Traits: Speaks | Oversees, Prompt: "answer.md"},
	ChatRound:     {Traits: Chats | Plans | Writes, Prompt: "chat.md", Status: StatusWorking, Title: "the answer"},
	ChecksRound:   {Title: "Syntax and tests"},
	ReportRound:   {Title: "The report"},
}

// Row returns the kind's row.
func (k RoundKind) Row() KindRow { return kinds[k] }

// Has reports whether the kind has all of the given traits.
func (k RoundKind) Has(traits Traits) bool { return k.Row().Traits&traits == traits }
