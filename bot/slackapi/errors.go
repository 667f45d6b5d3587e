package slackapi

import (
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deskforce/office/work"
)

// Code returns the code with which Slack refused a call, or "".
func Code(err error) string {
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	return refusal.Err
}

var slackToken = regexp.MustCompile(`x(ox[a-z]|app)-[\w-]+`)

// withoutTokens blots out any token that a refusal quotes, since its code goes on
// into messages and prompts.
func withoutTokens(err error) error {
	if quoted := Code(err); slackToken.MatchString(quoted) {
		return slack.SlackErrorResponse{Err: slackToken.ReplaceAllString(quoted, "[token]")}
	}
	return err
}

// HasCode reports whether Slack refused a call with one of these codes.
func HasCode(err error, codes ...string) bool { return slices.Contains(codes, Code(err)) }

// Unavailable reports whether a call failed because of the network or of Slack
// itself. It may have acted all the same.
func Unavailable(err error) bool {
	status, _ := errors.AsType[slack.StatusCodeError](err)
	_, network := errors.AsType[*url.Error](err)
	return network || status.Code >= 500 || HasCode(err, "internal_error", "fatal_error", "service_unavailable", "request_timeout")
}

// Undecodable reports whether Slack's answer had a field of a kind that the client
// does not expect, as it will again.
func Undecodable(err error) bool {
	_, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok
}

// SignedOut reports whether Slack no longer takes the token.
func SignedOut(err error) bool {
	return HasCode(err, "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type")
}

// Refused reports whether Slack would refuse the same call again, however long
// we waited and whoever mended the token.
func Refused(err error) bool { return Code(err) != "" && !Unavailable(err) && !SignedOut(err) }

// Gone reports whether the app can no longer post in a conversation.
func Gone(err error) bool {
	return errors.Is(err, work.ErrGone) || strings.HasPrefix(Code(err), "restricted_action") && !ThreadClosed(err) ||
		HasCode(err, "channel_not_found", "not_in_channel", "is_archived", "is_inactive", "messages_tab_disabled",
			"user_not_found", "user_disabled", "user_not_visible", "cannot_dm_bot")
}

// ThreadClosed reports whether a thread takes no more replies, though its channel is there.
func ThreadClosed(err error) bool {
	return errors.Is(err, errRootDeleted) || HasCode(err, "thread_not_found", "cannot_reply_to_message", "restricted_action_thread_locked")
}

var errRootDeleted = errors.New("the thread's first message was deleted")
