package tools

import (
	"context"
	"strings"
)

type branchFinishArgs struct {
	finishArgs
	Commit  string              `json:"commit,omitzero" about:"If you changed files: the commit message, in the repository's style."`
	Answers loose[[]answerArgs] `json:"answers,omitzero" about:"To the review comments that you were given."`
}

type answerArgs struct {
	Comment loose[int] `json:"comment" about:"Its number."`
	Text    string     `json:"text"`
}

const longestAnswer = 4_000 // characters

func onBranch(env *Env) bool { return env.Request.Branch != "" }

// finishOnBranch is finish as it is offered in an added repository. It is listed first, and so runs the calls of both.
var finishOnBranch = define(spec[branchFinishArgs]{
	Name:        "finish",
	Description: finishDescription,
	Order:       lastOfAll,
	Offered:     onBranch,
	Run: func(ctx context.Context, env *Env, args branchFinishArgs) (Result, error) {
		result, err := runFinish(ctx, env, args.finishArgs)
		if o := result.Outcome; o != nil {
			o.Message, o.Answers = strings.TrimSpace(args.Commit), map[int]string{}
			for _, answer := range args.Answers.value {
				text := []rune(strings.TrimSpace(answer.Text))
				o.Answers[answer.Comment.value] = string(text[:min(len(text), longestAnswer)])
			}
		}
		return result, err
	},
})
