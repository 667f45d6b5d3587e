package slacksim

import "slices"

// An interaction is the payload of a click, a shortcut or a form.
type interaction struct {
	Type  string   `json:"type"`
	AppID string   `json:"api_app_id"`
	User  wireUser `json:"user"`
	Team  struct {
		ID string `json:"id"`
	} `json:"team"`
	TriggerID   string       `json:"trigger_id"`
	ResponseURL string       `json:"response_url,omitempty"`
	CallbackID  string       `json:"callback_id,omitempty"`
	ActionTS    string       `json:"action_ts,omitempty"`
	MessageTS   string       `json:"message_ts,omitempty"`
	Container   container    `json:"container,omitzero"`
	Channel     wireChannel  `json:"channel,omitzero"`
	Message     *wireMessage `json:"message,omitempty"`
	View        *wireView    `json:"view,omitempty"`
	Actions     []wireAction `json:"actions,omitempty"`
	Cleared     bool         `json:"is_cleared,omitempty"`
}

type container struct {
	Type      string `json:"type"`
	ViewID    string `json:"view_id,omitempty"`
	ChannelID string `json:"channel_id,omitempty"`
	MessageTS string `json:"message_ts,omitempty"`
	ThreadTS  string `json:"thread_ts,omitempty"`
	Ephemeral bool   `json:"is_ephemeral,omitempty"`
}

func (p *Person) newInteraction(kind string, inModal bool) *interaction {
	in := &interaction{Type: kind, AppID: AppID, User: p.brief(), TriggerID: p.newTrigger(inModal)}
	in.Team.ID = TeamID
	return in
}

// A wireAction is what was done to an element, or what an element of a view holds.
type wireAction struct {
	Type          string     `json:"type"`
	BlockID       string     `json:"block_id,omitempty"`
	ActionID      string     `json:"action_id,omitempty"`
	ActionTS      string     `json:"action_ts,omitempty"`
	Text          *Text      `json:"text,omitempty"`
	Value         string     `json:"value,omitempty"`
	Option        *Option    `json:"selected_option,omitempty"`
	Options       []Option   `json:"selected_options,omitempty"`
	User          string     `json:"selected_user,omitempty"`
	Users         []string   `json:"selected_users,omitempty"`
	Channel       string     `json:"selected_channel,omitempty"`
	Channels      []string   `json:"selected_channels,omitempty"`
	Conversation  string     `json:"selected_conversation,omitempty"`
	Conversations []string   `json:"selected_conversations,omitempty"`
	Date          string     `json:"selected_date,omitempty"`
	Time          string     `json:"selected_time,omitempty"`
	Files         []wireFile `json:"files,omitempty"`
}

func (s *Sim) stateOf(e Element, values []string) wireAction {
	a := wireAction{Type: e.Type}
	if e.Type == "button" {
		a.Text, a.Value = e.Text, e.Value
	}
	if len(values) == 0 {
		return a
	}
	chosen := slices.DeleteFunc(slices.Clone(e.AllOptions()), func(o Option) bool { return !slices.Contains(values, o.Value) })
	switch e.Type {
	case "static_select", "radio_buttons", "overflow":
		if len(chosen) > 0 {
			a.Option = &chosen[0]
		}
	case "multi_static_select", "checkboxes":
		a.Options = chosen
	case "users_select":
		a.User = values[0]
	case "multi_users_select":
		a.Users = values
	case "channels_select":
		a.Channel = values[0]
	case "multi_channels_select":
		a.Channels = values
	case "conversations_select":
		a.Conversation = values[0]
	case "multi_conversations_select":
		a.Conversations = values
	case "datepicker":
		a.Date = values[0]
	case "timepicker":
		a.Time = values[0]
	case "file_input":
		for _, id := range values {
			if f := s.files[id]; f != nil {
				a.Files = append(a.Files, f.wire())
			}
		}
	default:
		a.Value = values[0]
	}
	return a
}
