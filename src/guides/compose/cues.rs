//! The turns of phrase that tell what a piece of a skill's text is, and whom it addresses.

use std::sync::LazyLock;

use regex::Regex;

/// Alternatives, in any letter case. Word boundaries are ASCII ones, so that a Chinese neighbour makes one too.
macro_rules! cue {
    ($(#[$doc:meta])* $name:ident: $($pattern:literal),+ $(,)?) => {
        $(#[$doc])*
        pub static $name: LazyLock<Regex> = LazyLock::new(|| compile(&[$($pattern),+]));
    };
}

fn compile(alternatives: &[&str]) -> Regex {
    let pattern = alternatives.join("|").replace(r"\b", r"(?-u:\b)");
    Regex::new(&format!("(?i){pattern}")).expect("the patterns are constants, and tested")
}

cue! {
    /// Opens the part of a description that tells the agent when to use the skill.
    TRIGGER:
    r"\b(this skill |it )?((should|must|can) be |is |always |also |only )?(use|used|invoke|invoked|activates?|activated|load|apply|applies)( this skill| this| it| proactively)? (when|whenever|if|for|before|after|on)\b",
    r"\b(auto-)?trigger(s|ed)?\b",
    r"\b(when|whenever|if) (the |a )?(users?|someone|asked)\b",
    r"\b(keywords|examples|when to use):",
    r"(当|如果|若|在)用户|用户(说|提到|提及|要求|需要|想|问|询问)|当(需要|涉及|提到)|(自动)?触发|关键词[:：]|(使用|适用)场景[:：]",
}

cue! {
    /// Opens what the skill is not for.
    EXCLUSION:
    r"\b((do|does|should) not|don't|never) (use|be used|trigger|activate|invoke|load|apply|handle)\b",
    r"\b(not for|not when|not intended|skip (for|when|if)|distinct from|anti-triggers?)\b",
    r"不(适用|适合|用于|触发|应|负责|处理|包含|包括|使用)|不要(用|使用|触发)|请勿|勿用|排除[:：]",
}

cue! {
    /// Meant for the agent, or about the skill's place among others.
    FOR_THE_AGENT:
    r"\b(you are|you're|you (must|should|will)|your (job|task|role|goal)|act as|must|mandatory|do not|instead)\b",
    r"\b(the user|users? (asks?|says?|wants?|needs?|mentions?|requests?)|mentions|asks|says)\b",
    r"\b(this|these|other|the \S+) (skills?|files?|document|command)\b|\b(loaded|called|invoked) by\b",
        r"^((stage|step|phase|part) [0-9]|pattern:)",
    r"^(you|ask (the )?user|always|never|important|note|todo|warning|critical|reference|read this|see|if|when|before|after|version|author|requires?)\b",
    r"你是|你的(任务|职责|角色)|你将|作为一[名位个]|必须|务必|禁止|严禁|不得|改用|转交|[本此该] ?(技能|skill|文件|文档)|时使用|时调用|时，|自动激活|先加载|前缀|用户想|优先使用|即使",
        r"\b(see|use) (the )?/?[a-z]+(-[a-z]+)+($|[ ,;])",
    r"^(当|若|如果|由 |注意|重要|版本|作者|前置|依赖|详见|参见|更新|来源|以下)",
}

cue! {
    /// A subject that a sentence does without: "This skill converts …" says "Converts …".
    SUBJECT:
    r"^use (this skill|this|it) to ",
        r"^(this|the) skill (is |will |can )?|^(a )?skill (to|that) ",
        r"^(本|此|该|这个) ?(技能|skill|参考) ?是?",
    r"^(使用|用)[本此该] ?(技能|skill) ?来?",
}

cue! {
    /// An occasion that names a job, which is in whichever group matches.
    OCCASION:
        r"^(?:this skill should be used |use(?: this skill| this| it)? )?(?:when|whenever) (?:the |a )?(?:users?|you|someone) (?:wants?|needs?|asks?) to (.+)",
    r"^(?:this skill should be used|use(?: this skill| this| it)?) (?:when|for) ([a-z]+ing\b.+)",
        r"^(?:当|在|用于|适用于)?用户(?:需要|想要|要求|希望|想)(.+?)时(?:[，,：]|使用|触发|调用|$)",
    r"^(?:当需要|需要|用于|适用于)(.+?)时(?:使用|触发|调用)",
}

cue! {
    /// Ends the first of several occasions.
    NEXT_OCCASION:
    r",? or (when|mentions?|asks?|says?|needs?|wants?)\b|, (when|mentions?|asks?|says?|needs?|wants?)\b",
    r"或(者|是)?(用户|提到|提及|说|需要|要求|询问)",
}

cue! {
    /// Opens a sentence that adds to an earlier one.
    SEQUEL:
    r"^(supports?|covers?|includes?|works?|uses?|runs?|keeps?|also)\b",
}

cue! {
    /// Opens a sentence on what a skill can do, as a verb does.
    ABILITY:
    r"^(features|works with|useful for|ideal for|perfect for|great for|for [a-z]+ing)\b",
    r"^(也|还|并|同时)?(支持|覆盖|涵盖|提供|适用于|适合|用于|可以|自动|包含|包括|内置|输出)",
}

cue! {
    /// A Chinese noun that opens with a verb's characters.
    NOUN:
    r"^(写作|看[板好]|算[法力]|画[布像]|记忆|改[进版]|做市|讲义|查重|..[师员者器层]|..[前后时]的)",
}

cue! {
    /// Only someone who is talking says this.
    SPEECH:
    r"^(what|what's|how|how's|why|when|where|where's|who|who's|which|is|are|am|do|does|did|can|could|should|will|would|any|please|help me|i (want|need|have|am|feel|can't|just)|i'm|i've|i'd|let's|we need) ",
    r"帮我|帮忙|给我|替我|我想|我要|我需要|我该|^请[^求假]|^把|一下|看看|怎么|如何|为什么|多少|有没有|有哪些|有什么|是什么|能不能|[吗呢]",
}

cue! {
    /// An order by its shape, however short it is and whatever its verb.
    ORDER:
    r"^[a-z]{3,} (my|me|the|this|these|our) [a-z]",
    r"^(生成|查询|查看|创建|撰写|起草|提取|抓取|发送|发布|打开|删除|添加|整理)[^式器会].",
}

cue! {
    /// A gap to fill, a phrase that breaks off, or the agent's side of a conversation.
    NOT_SPEECH:
    r"\b(x+|y|z|xyz|foo|n)\b|某|××|\.\.|…|[/+~→(（]",
            r"^(for|from|with|about|into|after|before|during|all|and|not|over|under|behind|beyond) ",
    r"^是否|\b(would you (want|prefer))\b",
    r"\b(a|an|the|to|for|of|about|with|from|my|and|or|as|into|at|by|i|is|are|can|do|if)$",
    r"\b(on|in|like|called|regarding):$|[:：,，]$",
    r"\b(your|would you like|do you (want|need|have|prefer)|are you|shall i|i'll|i will|i found|let me)\b",
    r"您|你的|你想|你希望|请(提供|确认|告诉我|选择|输入|稍)|需要我|我来|我将|已为|(关于|帮我|我想|我要|一个|一份|一篇|[成为到给])$",
}

cue! {
    /// Markup, a flag, a path, an address, a file name or an identifier.
    CODE:
    r"[`{}<>\[\]|=_\\*#【】]|://|\$[a-z(]|(^|[ (（，、])(--?|~?/|\./)[a-z]",
    r"\.(md|py|sh|js|ts|json|jsonl|ya?ml|toml)\b|\(\)",
    r"^(npm|npx|pip3?|brew|curl|sudo|python3?|node|uvx?|bash|docker|git) [a-z-]+( |$)",
}

cue! {
    /// Marks what follows as the user's turn.
    SPEAKER:
    r"^(user|you|human|user says|user asks|say|ask|try|prompt|用户|用户说|用户输入|用户问) ?[:：] ?",
}

cue! {
    /// Leads up to a sample.
    SAMPLE:
    r"\b(like|such as|e\.g|say|says|ask|asks|example)\b|例如|比如|如[:：]? ?[\x22“「]",
}

cue! {
    /// Opens a list of phrases that need no quotation marks.
    TRIGGER_LIST:
    r"(triggers?( words| phrases| on)?|触发(词|短语|关键词|语)(包括)?) ?[:：]",
}

cue! {
    /// The heading over a skill's introduction.
    INTRODUCTION:
    r"^(overview|description|purpose|about|summary|introduction|what it does)$",
    r"^(技能|功能)?(概述|简介|描述|介绍)$",
}

cue! {
    /// A heading that names neither a skill nor an operation.
    GENERAL:
    r"^(skill|skill\.md|readme|instructions?|role|goal|task|context|notes?|tips|commands?|features|basic|advanced|other|more|general|title)$",
    r"^(角色|角色定义|目标|任务|说明|使用说明|技能说明|功能|其他|注意事项|核心功能)$",
}

cue! {
    /// What a title does without.
    TITLE_NOISE:
    r"^(skill|技能) ?[:：]",
    r"([ -]?(\b(agent skill|skill\.md|skill|cli|v[0-9][0-9.]*)\b|技能|(使用|操作)?指南|使用说明|\bguide\b))+$",
    r" (skill )?for (clawdbot|moltbot|openclaw|claude code|claude)$",
}
