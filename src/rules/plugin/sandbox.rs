//! The engine, and one running plugin held to its budget.

use std::collections::VecDeque;
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine, ResourceLimiter, Store, Trap};

use super::budget::Budget;
use super::checker::Checker;
use super::contract::{self, Export, host, wit};
use super::failure::{Failed, Failure, Limit, plain};
use crate::base::limits::MIB;

const TICK: Duration = Duration::from_millis(50);
/// Each takes address space even when empty. Every known toolchain makes one.
const MEMORIES: usize = 4;

pub fn engine() -> Result<Engine, Failed> {
    let mut config = Config::new();
    config.consume_fuel(true).epoch_interruption(true);
    // The default reserves 4 GiB of address space for each memory, which `ulimit -v` refuses.
    config
        .memory_reservation(0)
        .memory_reservation_for_growth(16 * MIB)
        .memory_guard_size(64 << 10);
    let engine = Engine::new(&config).map_err(unavailable)?;
    let weak = engine.weak();
    let clock = move || {
        while weak
            .upgrade()
            .map(|engine| engine.increment_epoch())
            .is_some()
        {
            std::thread::sleep(TICK);
        }
    };
    std::thread::Builder::new()
        .name("plugin-clock".into())
        .spawn(clock)
        .map_err(unavailable)?;
    Ok(engine)
}

fn unavailable(error: impl std::fmt::Display) -> Failed {
    let error = plain(format_args!("{error:#}"));
    Failure::new(
        text!(
            "the sandbox could not run it ({error})",
            "沙箱无法运行它（{error}）"
        ),
        text!(
            "Check this process's limits on memory and threads.",
            "请检查本进程的内存和线程限制。"
        ),
    )
}

/// A component with its imports resolved, from which instances are cheap to make.
pub struct Linked {
    component: InstancePre<State>,
    export: Export,
}

impl Linked {
    pub fn new(component: &Component) -> Result<Self, Failed> {
        let export = contract::verify(component)?;
        // It also answers the imports of an earlier minor version, which are the same.
        let mut linker = Linker::new(component.engine());
        contract::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)
            .and_then(|()| linker.instantiate_pre(component))
            .map(|component| Self { component, export })
            .map_err(|error| off_contract(&error))
    }

    /// Runs the plugin's start function, under the same limits as any call.
    pub fn start(&self, budget: Budget) -> Result<Instance, Failed> {
        let state = State {
            budget,
            memory: 0,
            table_entries: 0,
            refused: None,
            log: Log::default(),
        };
        let mut store = Store::new(self.component.engine(), state);
        store.limiter(|state| state);
        let checker = metered(&mut store, budget, |store| {
            let instance = self.component.instantiate(&mut *store)?;
            Checker::new(store, &instance, &self.export)
        })?;
        Ok(Instance { store, checker })
    }
}

fn off_contract(error: &wasmtime::Error) -> Failed {
    let error = plain(format_args!("{error:#}"));
    Failure::bug(text!(
        "it does not keep to the plugin contract ({error})",
        "它不符合插件接口（{error}）"
    ))
}

/// Dead after any failure.
pub struct Instance {
    store: Store<State>,
    checker: Checker,
}

impl Instance {
    pub fn call<T>(
        &mut self,
        budget: Budget,
        call: impl FnOnce(&Checker, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<T, Failed> {
        metered(&mut self.store, budget, |store| call(&self.checker, store))
    }

    pub fn take_log(&mut self) -> Vec<String> {
        self.store.data_mut().log.take()
    }
}

fn metered<T>(
    store: &mut Store<State>,
    budget: Budget,
    run: impl FnOnce(&mut Store<State>) -> wasmtime::Result<T>,
) -> Result<T, Failed> {
    store.data_mut().budget = budget;
    store.set_fuel(budget.fuel).map_err(unavailable)?;
    store.set_epoch_deadline(1 + (budget.time.as_millis() / TICK.as_millis()) as u64);
    store.set_hostcall_fuel(budget.output);
    run(store).map_err(|error| {
        let mut failure = store
            .data()
            .refused
            .map_or_else(|| explain(&error), Failure::past);
        failure.keep_log(store.data_mut().log.0.make_contiguous());
        failure
    })
}

fn explain(error: &wasmtime::Error) -> Failed {
    let cause = error.root_cause().to_string();
    match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => Failure::past(Limit::Fuel),
        Some(Trap::Interrupt) => Failure::past(Limit::Time),
        Some(trap) => Failure::bug(text!("it crashed ({trap})", "它崩溃了（{trap}）")),
        // wasmtime has no public types for these.
        None if cause.contains("fuel allocated for hostcalls") => Failure::past(Limit::Output),
        None if cause.contains("instance count too high")
            || cause.contains("table count too high") =>
        {
            Failure::past(Limit::Instances)
        }
        None if cause.contains("os error") => unavailable(error),
        None => off_contract(error),
    }
}

/// The latest lines that a plugin logged.
#[derive(Default)]
pub struct Log(VecDeque<String>);

impl Log {
    const MOST_LINES: usize = 200;

    pub fn push(&mut self, line: String) {
        if self.0.len() == Self::MOST_LINES {
            self.0.pop_front();
        }
        self.0.push_back(line);
    }

    pub fn take(&mut self) -> Vec<String> {
        self.0.drain(..).collect()
    }
}

pub struct State {
    budget: Budget,
    /// Summed over all its memories and tables, since a limit on each is no limit.
    memory: usize,
    table_entries: usize,
    refused: Option<Limit>,
    log: Log,
}

impl State {
    /// Refuses by trapping. A plugin that is merely told "no" aborts, and the cause is lost.
    fn allow(&mut self, fits: bool, limit: Limit) -> wasmtime::Result<bool> {
        if fits {
            return Ok(true);
        }
        self.refused = Some(limit);
        Err(wasmtime::Error::msg("past a limit"))
    }
}

impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(desired.saturating_sub(current));
        self.allow(self.memory <= self.budget.memory, Limit::Memory)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.table_entries = self
            .table_entries
            .saturating_add(desired.saturating_sub(current));
        self.allow(
            self.table_entries <= self.budget.table_entries,
            Limit::Tables,
        )
    }

    fn instances(&self) -> usize {
        self.budget.instances
    }

    fn tables(&self) -> usize {
        self.budget.instances
    }

    fn memories(&self) -> usize {
        MEMORIES
    }
}

impl wit::Host for State {}

impl host::Host for State {
    fn log(&mut self, message: String) {
        self.log.push(plain(message));
    }
}
