//! A condition as `&&` and `||` over tests, in the order that Rust runs them.

/// Implication gives up after this many steps, which reads as "not certain".
const STEPS: u32 = 5_000;

#[derive(PartialEq)]
pub(super) enum Formula {
    /// `&&` over its parts, and so true when empty.
    All(Vec<Formula>),
    /// `||` over its parts, and so false when empty.
    Any(Vec<Formula>),
    /// A claim about one expression, the `topic`. It is `plain` if it only compares fields, and so
    /// cannot panic.
    Test { topic: String, claim: Claim, plain: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Is(bool),
    AtLeast(i128),
    AtMost(i128),
}

impl Formula {
    pub(super) fn negated(&self) -> Self {
        match self {
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
            Self::Test { topic, claim, plain } => {
                let claim = match *claim {
                    Claim::Is(value) => Claim::Is(!value),
                    Claim::AtLeast(bound) => Claim::AtMost(bound - 1),
                    Claim::AtMost(bound) => Claim::AtLeast(bound + 1),
                };
                Self::Test { topic: topic.clone(), claim, plain: *plain }
            }
        }
    }

    /// Whether `other` certainly comes out true, without a panic, whenever this one does.
    pub(super) fn implies(&self, other: &Self) -> bool {
        let mut steps = STEPS;
        implies(self, other, &mut steps)
    }

    pub(super) fn topics(&self) -> Vec<&str> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::topics).collect(),
            Self::Test { topic, .. } => vec![topic],
        }
    }

    fn is_plain(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().all(Self::is_plain),
            Self::Test { plain, .. } => *plain,
        }
    }
}

fn implies(known: &Formula, goal: &Formula, steps: &mut u32) -> bool {
    use Formula::{All, Any, Test};

    let Some(left) = steps.checked_sub(1) else { return false };
    *steps = left;
    match (known, goal) {
        _ if known == goal => true,
        (Any(cases), Any(options)) if options.starts_with(cases) => true,
        (_, All(goals)) => goals.iter().all(|goal| implies(known, goal, steps)),
        (Any(cases), _) => cases.iter().all(|case| implies(case, goal, steps)),
        (All(facts), _) if facts.iter().any(|fact| implies(fact, goal, steps)) => true,
        (_, Any(options)) => {
            // An operand of `||` that panics keeps the later ones from running, so only those up to
            // the first that could panic are relied on.
            let reached = options.iter().take_while(|option| option.is_plain()).count() + 1;
            options.iter().take(reached).any(|option| implies(known, option, steps))
        }
        (Test { topic, claim, .. }, Test { topic: other, claim: wanted, .. }) => {
            topic == other
                && match (claim, wanted) {
                    (Claim::AtLeast(own), Claim::AtLeast(wanted)) => own >= wanted,
                    (Claim::AtMost(own), Claim::AtMost(wanted)) => own <= wanted,
                    _ => claim == wanted,
                }
        }
        (All(_), Test { .. }) => false,
    }
}
