package tools

import (
	"context"
	"slices"
	"strings"

	"deskforce/office/ledger"
	"deskforce/office/model"
	"deskforce/office/project"
	"deskforce/office/work"
)

type planArgs struct {
	Project      string            `json:"project" about:"A short folder name."`
	Summary      string            `json:"summary"`
	Deliverables loose[[]string]   `json:"deliverables"`
	Steps        loose[[]stepArgs] `json:"steps"`
}

type stepArgs struct {
	handOffArgs
	Size  work.Size           `json:"size" jsonschema:"enum=small,enum=medium,enum=large"`
	After loose[[]loose[int]] `json:"after,omitzero" about:"Earlier steps, from 1, whose results it must read."`
}

var proposePlan = define(spec[planArgs]{
	Name:        "propose_plan",
	Description: "Put a plan to the client, which ends your planning. Work starts once they approve it.",
	Needs:       work.Plans,
	Order:       afterTheWork,
	Run: func(_ context.Context, env *Env, args planArgs) (Result, error) {
		if talk := env.Request.Talk; talk != nil && talk.Project != "" && project.SafeName(args.Project) == talk.Project {
			return Result{}, mistake("A plan starts an empty project, without these files. For more work on %s, call request_changes.", talk.Project)
		}
		c := env.Company
		plan := &work.Plan{Project: args.Project, Summary: strings.TrimSpace(args.Summary), Deliverables: args.Deliverables.value}
		for _, given := range args.Steps.value {
			step, err := given.step(c)
			if err != nil {
				return Result{}, err
			}
			step.Size = given.Size
			for _, n := range given.After.value {
				step.After = append(step.After, n.value)
			}
			plan.Steps = append(plan.Steps, step)
		}
		if err := plan.Tidy(c); err != nil {
			return Result{}, mistake("%v Call propose_plan again with the whole plan.", err)
		}
		if slices.ContainsFunc(env.Reply.Calls, func(call model.ToolCall) bool { return call.Name == askClient.name }) {
			return news("Not proposed yet: read the client's answer, then call propose_plan again."), nil
		}
		if err := ledger.Price(env.DB, c, env.DefaultModel, env.Request, plan); err != nil {
			return Result{}, err
		}
		return Result{Outcome: &work.Outcome{Summary: plan.Summary, Plan: plan}}, nil
	},
})
