//! A cron expression as the triggers of a task in Windows's Task Scheduler.

use super::Expression;
use super::expression::Values;
use crate::base::{Error, Result, Text};

/// What Task Scheduler allows one task.
const MOST_TRIGGERS: usize = 48;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
const EVERY_WEEK: &str =
    "<Weeks><Week>1</Week><Week>2</Week><Week>3</Week><Week>4</Week><Week>Last</Week></Weeks>";

/// The content of `<Triggers>`, from the day `since` on, in local time.
pub fn xml(when: &Expression, since: jiff::civil::Date) -> Result<String> {
    let cannot = |cause: Text| {
        let cron = when.as_str();
        Error::usage(text!(
            "Task Scheduler cannot express '{cron}': {cause}. Give a simpler --cron, or use --with openclaw.",
            "任务计划程序无法表达 '{cron}'：{cause}。请改用更简单的 --cron，或改用 --with openclaw。";
            cause
        ))
    };
    let values = when.values();
    let days = days(&values).map_err(cannot)?;
    let trigger = |minute_of_day: usize, repetition: &str| {
        let (hour, minute) = (minute_of_day / 60, minute_of_day % 60);
        let start = format!("<StartBoundary>{since}T{hour:02}:{minute:02}:00</StartBoundary>");
        format!("<CalendarTrigger>{start}{repetition}{days}</CalendarTrigger>")
    };
    let times: Vec<usize> = (values.hours.iter())
        .flat_map(|hour| values.minutes.iter().map(move |minute| hour * 60 + minute))
        .collect();
    if times.len() <= MOST_TRIGGERS {
        return Ok(times.iter().map(|&time| trigger(time, "")).collect());
    }
    let repetition = repetition(&times).map_err(cannot)?;
    Ok(trigger(times[0], &repetition))
}

/// For two or more times of day, in minutes.
fn repetition(times: &[usize]) -> std::result::Result<String, Text> {
    let interval = times[1] - times[0];
    if times.windows(2).any(|pair| pair[1] - pair[0] != interval) {
        return Err(text!(
            "it has more than {MOST_TRIGGERS} times a day, and they are not evenly spaced",
            "每天超过 {MOST_TRIGGERS} 次，且间隔不均匀"
        ));
    }
    // It ends just after the last time, and before one more would be due.
    let duration = interval * (times.len() - 1);
    Ok(format!(
        "<Repetition><Interval>PT{interval}M</Interval><Duration>PT{duration}M30S</Duration></Repetition>"
    ))
}

fn days(values: &Values) -> std::result::Result<String, Text> {
    let months: String = (values.months.iter())
        .map(|month| format!("<{}/>", MONTHS[month - 1]))
        .collect();
    let months = format!("<Months>{months}</Months>");
    let weekdays: String = (values.weekdays.iter())
        .map(|&day| format!("<{}/>", WEEKDAYS[day]))
        .collect();
    let weekdays = format!("<DaysOfWeek>{weekdays}</DaysOfWeek>");
    let is_any_day = values.days.len() == 31;
    let is_any_month = values.months.len() == MONTHS.len();
    let is_any_weekday = values.weekdays.len() == WEEKDAYS.len();
    if values.names_days_and_weekdays || (!is_any_day && !is_any_weekday) {
        return Err(text!(
            "it names both days of the month and weekdays",
            "同时指定了日期和星期"
        ));
    }
    Ok(if is_any_day && is_any_month && is_any_weekday {
        "<ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>".to_owned()
    } else if is_any_weekday {
        let days: String = (values.days.iter())
            .map(|day| format!("<Day>{day}</Day>"))
            .collect();
        format!("<ScheduleByMonth><DaysOfMonth>{days}</DaysOfMonth>{months}</ScheduleByMonth>")
    } else if is_any_month {
        format!("<ScheduleByWeek><WeeksInterval>1</WeeksInterval>{weekdays}</ScheduleByWeek>")
    } else {
        format!(
            "<ScheduleByMonthDayOfWeek>{EVERY_WEEK}{weekdays}{months}</ScheduleByMonthDayOfWeek>"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triggers(cron: &str) -> Result<String> {
        xml(&Expression::parse(cron)?, jiff::civil::date(2030, 1, 2))
    }

    #[test]
    fn each_kind_of_expression_has_its_trigger() {
        for (cron, count, part) in [
            (
                "0 6 * * *",
                1,
                "2030-01-02T06:00:00</StartBoundary><ScheduleByDay>",
            ),
            ("5 7,19 * * *", 2, "T19:05:00"),
            (
                "0 6 * * fri-7",
                1,
                "<Sunday/><Friday/><Saturday/></DaysOfWeek></ScheduleByWeek>",
            ),
            (
                "0 6 * * */3",
                1,
                "<DaysOfWeek><Sunday/><Wednesday/><Saturday/></",
            ),
            (
                "0 6 */15 dec *",
                1,
                "<Day>1</Day><Day>16</Day><Day>31</Day></DaysOfMonth><Months><December/></",
            ),
            (
                "0 6 * 2 mon",
                1,
                "</Weeks><DaysOfWeek><Monday/></DaysOfWeek><Months><February/></",
            ),
            (
                "*/10 9-17 * * *",
                1,
                "T09:00:00</StartBoundary><Repetition><Interval>PT10M</Interval><Duration>PT530M30S",
            ),
        ] {
            let xml = triggers(cron).unwrap();
            assert_eq!(xml.matches("<CalendarTrigger>").count(), count, "{xml}");
            assert!(xml.contains(part), "{xml}");
        }
    }

    #[test]
    fn what_no_trigger_can_say_is_refused() {
        for (cron, cause) in [
            ("0 6 1 * mon", "both days"),
            ("0 6 1-31 * mon", "both days"),
            ("0 6 */2 * mon", "both days"),
            ("*/7 * * * *", "not evenly spaced"),
        ] {
            assert!(triggers(cron).unwrap_err().message.en.contains(cause));
        }
    }
}
