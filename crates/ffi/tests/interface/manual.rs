//! The manual's C and C# are quoted from the examples, which `scripts/test-bindings` runs.

const MANUAL: &str = include_str!("../../../../docs/bindings.md");
const SOURCES: [&str; 5] = [
    include_str!("../../../../bindings/examples/c/gems.c"),
    include_str!("../../../../bindings/examples/c/main.c"),
    include_str!("../../../../bindings/examples/csharp/Gems.cs"),
    include_str!("../../../../bindings/examples/csharp/Program.cs"),
    include_str!("../../../../bindings/csharp/tests/CopyCheckTests.cs"),
];

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn every_quotation_is_in_an_example() {
    let sources = SOURCES.map(without_spaces);
    let blocks = MANUAL.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let code = blocks.filter(|(language, _)| ["c", "csharp"].contains(&language.trim()));
    let quotations: Vec<_> = code.flat_map(|(_, code)| code.split("// ...")).collect();
    assert!(!quotations.is_empty());
    for quotation in quotations {
        let wanted = without_spaces(quotation);
        assert!(
            sources.iter().any(|source| source.contains(&wanted)),
            "no example has:\n{quotation}"
        );
    }
}
