package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"

	"sigs.k8s.io/yaml"
)

// A row is one case of a table: the YAML or JSON text of each of its fields.
type row map[string]string

// The declarations that hold a table, and the name of its group of vectors.
var groups = map[string]string{
	"createStrategicMergePatchTestCaseData": "create",
	"customStrategicMergePatchTestCaseData": "custom",
	"customStrategicMergePatchRawTestCases": "custom-raw",
	"strategicMergePatchRawTestCases":       "raw",
	"replaceRawExtensionPatchTestCases":     "replace",
	"TestNumberConversion":                  "number",
	"TestUnknownField":                      "unknown",
}

// The tables spell the same fields in several ways.
var spellings = map[string]string{
	"description": "Description", "original": "Original", "modified": "Modified", "current": "Current",
	"twoWay": "TwoWay", "threeWay": "ThreeWay", "twoWayResult": "TwoWayResult", "result": "Result",
	"Old": "Original", "New": "Modified", "ExpectedPatch": "TwoWay", "ExpectedResult": "TwoWayResult",
	"ExpectedTwoWay": "TwoWay", "ExpectedTwoWayResult": "TwoWayResult",
	"ExpectedThreeWay": "ThreeWay", "ExpectedThreeWayResult": "Result",
}

func (r row) set(name, text string) {
	if usual, ok := spellings[name]; ok {
		name = usual
	}
	r[name] = text
}

// readTables calls visit with each row of the test file, in its order.
func readTables(path string, visit func(group string, r row)) {
	file := must(parser.ParseFile(token.NewFileSet(), path, nil, 0))
	ast.Inspect(file, func(node ast.Node) bool {
		var rows []row
		var group string
		switch declaration := node.(type) {
		case *ast.ValueSpec:
			if group = groups[declaration.Names[0].Name]; group != "" {
				rows = rowsOf(declaration.Values[0])
			}
		case *ast.FuncDecl:
			if group = groups[declaration.Name.Name]; group != "" {
				rows = rowsOf(declaration.Body.List[0].(*ast.AssignStmt).Rhs[0])
			}
		}
		for _, r := range rows {
			visit(group, r)
		}
		return true
	})
}

// A table is one YAML text, a slice of structs, or a map of structs by their descriptions.
func rowsOf(table ast.Expr) (rows []row) {
	literal, ok := table.(*ast.CompositeLit)
	if !ok {
		return rowsOfYAML(textOf(table))
	}
	for _, element := range literal.Elts {
		r := row{}
		if entry, ok := element.(*ast.KeyValueExpr); ok {
			r.set("Description", textOf(entry.Key))
			element = entry.Value
		}
		addFields(r, element.(*ast.CompositeLit))
		rows = append(rows, r)
	}
	return rows
}

func rowsOfYAML(text string) (rows []row) {
	var table struct{ TestCases []map[string]any }
	check(yaml.Unmarshal([]byte(text), &table))
	for _, fields := range table.TestCases {
		r := row{}
		for name, value := range fields {
			if description, ok := value.(string); ok {
				r.set(name, description)
			} else {
				r.set(name, string(must(yaml.Marshal(value))))
			}
		}
		rows = append(rows, r)
	}
	return rows
}

func addFields(r row, literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		field := element.(*ast.KeyValueExpr)
		if embedded, ok := field.Value.(*ast.CompositeLit); ok {
			addFields(r, embedded)
		} else {
			r.set(field.Key.(*ast.Ident).Name, textOf(field.Value))
		}
	}
}

// textOf reads a string literal, also inside a conversion to bytes.
func textOf(expression ast.Expr) string {
	if conversion, ok := expression.(*ast.CallExpr); ok {
		expression = conversion.Args[0]
	}
	return must(strconv.Unquote(expression.(*ast.BasicLit).Value))
}
