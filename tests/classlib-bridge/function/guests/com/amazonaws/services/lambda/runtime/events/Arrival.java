package com.amazonaws.services.lambda.runtime.events;

import java.util.Date;

/** Stands for the event classes of AWS's library. */
public final class Arrival {
    public String detailType;
    public Date time;
}
