package library;

import static support.Check.print;
import static support.Check.show;

import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.chrono.JapaneseDate;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.TimeZone;

/** Clocks, calendars and the time-zone database. */
public class Time {
    public static void main(String[] args) throws Exception {
        print(ZoneId.systemDefault(), TimeZone.getDefault().getID(), new Date(0));
        long before = System.currentTimeMillis();
        long now = Instant.now().toEpochMilli();
        print("clocks agree", before <= now && now <= System.currentTimeMillis(), now > 1_700_000_000_000L);

        Instant instant = Instant.parse("2021-03-28T00:59:59.123456789Z");
        for (String zone : new String[] {"Europe/London", "America/St_Johns", "Asia/Kathmandu", "Pacific/Apia"}) {
            ZonedDateTime time = instant.atZone(ZoneId.of(zone));
            print(time, time.plusSeconds(1), time.getZone().getRules().previousTransition(instant));
        }
        LocalDate leap = LocalDate.of(2024, 2, 29);
        print(leap.plusYears(1), leap.getDayOfWeek(), Period.between(LocalDate.EPOCH, leap), JapaneseDate.from(leap),
              Duration.between(Instant.EPOCH, instant), DateTimeFormatter.ISO_WEEK_DATE.format(leap));
        DateTimeFormatter format = DateTimeFormatter.ofPattern("EEEE d MMMM uuuu, h:mm a");
        print(format.format(leap.atTime(13, 5)), LocalDateTime.parse("Friday 1 January 1999, 12:00 AM", format));
        print(new SimpleDateFormat("yyyy-MM-dd HH:mm Z").parse("1582-10-04 23:30 -0100").getTime());
        show("no such day", () -> LocalDate.parse("2023-02-29"));
        show("no such zone", () -> ZoneId.of("Mars/Olympus"));
    }
}
