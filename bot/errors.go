package bot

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

// code returns the code with which Slack refused a call, or "".
func code(err error) string {
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	return refusal.Err
}

var slackToken = regexp.MustCompile(`x(ox[a-z]|app)-[\w-]+`)

// withoutTokens blots out any token that a refusal quotes, since its code goes on
// into messages and prompts.
func withoutTokens(err error) error {
	if quoted := code(err); slackToken.MatchString(quoted) {
		return slack.SlackErrorResponse{Err: slackToken.ReplaceAllString(quoted, "[token]")}
	}
	return err
}

func hasCode(err error, codes ...string) bool { return slices.Contains(codes, code(err)) }

// unavailable reports whether a call failed because of the network or of Slack
// itself. It may have acted all the same.
func unavailable(err error) bool {
	status, _ := errors.AsType[slack.StatusCodeError](err)
	_, network := errors.AsType[*url.Error](err)
	return network || status.Code >= 500 || hasCode(err, "internal_error", "fatal_error", "service_unavailable", "request_timeout")
}

// undecodable reports whether Slack's answer had a field of a kind that the client
// does not expect, as it will again.
func undecodable(err error) bool {
	_, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok
}

// signedOut reports whether Slack no longer takes the token.
func signedOut(err error) bool {
	return hasCode(err, "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type")
}

// refused reports whether Slack would refuse the same call again, however long
// we waited and whoever mended the token.
func refused(err error) bool { return code(err) != "" && !unavailable(err) && !signedOut(err) }

// gone reports whether the app can no longer post in a conversation.
func gone(err error) bool {
	return errors.Is(err, work.ErrGone) || strings.HasPrefix(code(err), "restricted_action") && !threadClosed(err) ||
		hasCode(err, "channel_not_found", "not_in_channel", "is_archived", "is_inactive", "messages_tab_disabled",
			"user_not_found", "user_disabled", "user_not_visible", "cannot_dm_bot")
}

// threadClosed reports whether a thread takes no more replies, though its channel is there.
func threadClosed(err error) bool {
	return errors.Is(err, errRootDeleted) || hasCode(err, "thread_not_found", "cannot_reply_to_message", "restricted_action_thread_locked")
}

var errRootDeleted = errors.New("the thread's first message was deleted")
