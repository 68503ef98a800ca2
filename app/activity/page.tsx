'use client';

export { Activity as default } from '../../components/activity/activity.tsx';
