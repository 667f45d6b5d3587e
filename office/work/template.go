package work

// TemplateID identifies a template.
type TemplateID int64
