package httpapi

import (
	"encoding/json"
	"reflect"
	"strings"

	"annals/internal/app"
)

type object = map[string]any

// openAPI describes the routes in OpenAPI 3.1, whose schemas are plain JSON
// Schema: the very ones that MCP clients get.
func openAPI(capabilities []app.Capability) []byte {
	content := func(schema any) object { return object{"application/json": object{"schema": schema}} }
	failure := object{
		"description": "400: bad input. 401, 403: not allowed. 404: no such item. 409: judged and refused. 413: too large. 503: could not run.",
		"content":     content(object{"$ref": "#/components/schemas/Error"}),
	}
	paths := object{}
	for _, c := range capabilities {
		if !c.OfferedOn(app.HTTP) {
			continue
		}
		paths[c.Route()] = object{"post": object{
			"operationId": c.Tool(),
			"summary":     c.Summary,
			"description": strings.TrimSpace(c.Summary + ". " + c.Details),
			"tags":        []string{c.Group},
			"requestBody": object{"content": content(c.InputSchema(app.HTTP))},
			"responses":   object{"200": object{"description": "The answer.", "content": content(c.OutputSchema())}, "default": failure},
		}}
	}
	spec, _ := json.Marshal(object{ // maps and schemas always encode
		"openapi":  "3.1.0",
		"info":     object{"title": "Annals", "version": app.Version()},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         object{"Error": app.SchemaOf(reflect.TypeFor[app.Envelope]())},
		},
	})
	return spec
}
