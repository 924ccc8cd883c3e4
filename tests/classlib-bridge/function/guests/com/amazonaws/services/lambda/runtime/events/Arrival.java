package com.amazonaws.services.lambda.runtime.events;

import java.util.Date;
import org.joda.time.DateTime;

/** Stands for the event classes of AWS's library. */
public final class Arrival {
    public String detailType;
    public Date time;
    public DateTime sent;
}
