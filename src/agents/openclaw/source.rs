//! The kinds of root that OpenClaw tells apart.

use crate::agents::root::RootKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Workspace,
    Project,
    Personal,
    Managed,
    Workshop,
    Bundled,
    Custodian,
    Plugin {
        bundled: bool,
    },
    /// `plugin-skills/`, which OpenClaw fills with links to its plugins' skills.
    PluginLinks,
    Extra,
}

impl Source {
    pub fn kind(self) -> RootKind {
        let extra = |name| RootKind {
            label: "openclaw-extra",
            ..RootKind::new(name)
        };
        let kind = match self {
            Self::Workspace => RootKind::new("openclaw-workspace"),
            Self::Project => RootKind::new("agents-skills-project"),
            Self::Personal => RootKind::new("agents-skills-personal"),
            Self::Managed => RootKind::new("openclaw-managed"),
            Self::Workshop => RootKind::new("openclaw-workshop"),
            Self::Bundled => RootKind::new("openclaw-bundled"),
            Self::Custodian => RootKind::new("openclaw-custodian"),
            Self::Plugin { .. } => extra("openclaw-plugin"),
            Self::PluginLinks => extra("openclaw-plugin-links"),
            Self::Extra => extra("openclaw-extra"),
        };
        let is_shipped = matches!(
            self,
            Self::Bundled | Self::Custodian | Self::Plugin { bundled: true }
        );
        RootKind { is_shipped, ..kind }
    }
}
